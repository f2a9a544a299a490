/* The rows of calltree: a profile as a list of frames or of calls, heaviest first. */
#pragma once

#include "profile/outline.h"

enum listing_view {
	LISTING_FLAT,       /* each frame */
	LISTING_NEIGHBOURS, /* one frame, between its callers and its callees */
	LISTING_TREE,       /* each call */
};

enum relation { RELATION_CALLER, RELATION_FRAME, RELATION_CALLEE, RELATIONS };

/* A stack counts once towards a row, however often it holds that frame or call. */
struct listed {
	uint64_t self, total;
	uint32_t frame;
	enum relation relation;
	const struct outline *at; /* in a tree, else NULL */
};

/* The caller sets the profile, view, cutoffs and frame, and then calls listing_make. */
struct listing {
	const struct profile *profile;
	enum listing_view view;
	struct cutoffs cutoffs;
	uint32_t frame; /* whose neighbours are listed */

	struct listed *rows; /* but for a tree, which is listed as it is walked */
	size_t count;
};

void listing_make(struct listing *);
void listing_free(struct listing *);
void listing_each(
	const struct listing *, void (*visit)(void *, const struct listed *), void *argument);
