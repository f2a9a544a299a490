/* The parts of a flame graph that come from its calls; see flamegraph.h. */
#pragma once

#include "render/flamegraph/flamegraph.h"
#include "render/flamegraph/palette.h"

/* In pixels. The script gets these from the document. */
constexpr int MARGIN = 16;
constexpr int ROW_HEIGHT = 18;
constexpr int LABEL_INSET = 4;
constexpr double CELL_WIDTH = 6.65;

struct scene {
	const struct palette *palette;
	bool is_used[PALETTE_LIMIT];

	/* SVG elements. The root's bar starts at 0,0, and the others lie above it. */
	struct buffer picture;
	size_t depth;

	/* A line for each name: the digit of its shade, its short form, a tab, and the name. */
	struct buffer names;

	/*
	 * A line for each stack, in the order of the picture, with spaces between its words: how
	 * many frames it shares with the one before; its other frames, each as the index of its
	 * name in base 36 and the letter of its colour; and its weight on each side.
	 */
	struct buffer stacks;
};

void scene_make(struct scene *, const struct flamegraph *);
void scene_free(struct scene *);

/* Such as "12 cycles, 3.00%", or "10 → 12 cycles, +20.00%". The root's has no share. */
void scene_describe(const struct profile *, uint32_t call, struct buffer *);
