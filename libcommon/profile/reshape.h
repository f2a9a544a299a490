/*
 * Replace a profile's tree by another view of the same stacks. The whole stays what it was, so
 * that percentages keep their meaning.
 */
#pragma once

#include "profile/profile.h"

constexpr uint32_t FRAME_ANY = UINT32_MAX;

/* Give each call the frame that an array has for it. */
void reshape_with_frames(struct profile *, const uint32_t frames[]);

/* Keep the stacks that hold a frame, from its outermost call on. */
void reshape_below(struct profile *, uint32_t frame);

/*
 * Turn the stacks that hold a frame upside down, from its innermost call on, or with FRAME_ANY all
 * stacks from their last frame on. Frames past a depth, unless that is 0, are dropped.
 */
void reshape_upwards(struct profile *, uint32_t frame, size_t depth);

/* Merge the callees of each call that have less than a percentage of the whole into one frame. */
void reshape_without_details(struct profile *, double percent, uint32_t frame);
