/* The colours of a flame graph: one for each kind of frame, or for each degree of change. */
#pragma once

#include "render/flamegraph/frames.h"

/* Neighbours of one colour get different shades of it. */
constexpr size_t PALETTE_LIMIT = 26;
constexpr int SHADES = 5;

struct colour {
	const char *meaning;
	int hue, saturation, lightness;
};

struct palette {
	struct colour colours[PALETTE_LIMIT];
	size_t count;
	int shade_step; /* in degrees of hue */
};

/* Indexed by enum frame_kind, and by palette_change. */
extern const struct palette palette_of_kinds, palette_of_changes;

/* Add the next colour to a copy of palette_of_kinds. The name is borrowed. */
void palette_add_library(struct palette *, const char *name);

size_t palette_change(uint64_t before, uint64_t after);

/* A shade's CSS class is its colour's letter and its own digit. */
static inline char
palette_letter(size_t colour)
{
	return (char)('A' + colour);
}

/* Add the CSS rules for the shades of a colour. */
void palette_add_rules(const struct palette *, size_t colour, struct buffer *);
