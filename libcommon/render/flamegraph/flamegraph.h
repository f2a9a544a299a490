/*
 * A profile as one SVG file. It holds a still picture, for viewers that run no scripts, and all of
 * the stacks, from which flamegraph.js draws whatever is zoomed to or searched for.
 *
 *	flamegraph.c         the document around these
 *	scene.c   one walk of the tree, which makes the picture's frames and the data
 */
#pragma once

#include "render/flamegraph/code_kinds.h"
#include "tsv/write/sink.h"

struct flamegraph {
	const struct profile *profile; /* with two sides, the colours show the change */
	const struct code_kinds *code_kinds;
	const char *title;
	unsigned width;         /* in pixels */
	bool is_heaviest_first; /* else callees go by name */
	bool is_partial;        /* some frames were merged, so a search may miss them */
};

void flamegraph_print(const struct flamegraph *, struct sink *);
