/*
 * The kind of code in each frame of a profile, and the weight of each kind. Both depend on where
 * frames stand in their stacks, so they are found before the profile is reshaped.
 */
#pragma once

#include "profile/profile.h"
#include "render/flamegraph/palette.h"

struct code_kinds {
	uint8_t *by_frame;

	struct palette palette;          /* of the kinds, and then of some libraries */
	uint8_t *colours;                /* by frame */
	uint64_t weights[PALETTE_LIMIT]; /* of the stacks that end in each colour */
	struct arena arena;
};

/*
 * Unless the profile marks its kernel frames, native code that the kernel calls is given that mark,
 * which keeps the kernel's memcpy apart from a program's. Add no frames afterwards.
 */
void code_kinds_find(struct code_kinds *, struct profile *);
void code_kinds_free(struct code_kinds *);
