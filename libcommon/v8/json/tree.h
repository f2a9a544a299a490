/* The call tree and samples of a .cpuprofile or .heapprofile, as the file has them. */
#pragma once

#include "base/table.h"
#include "base/vec.h"
#include "io/cursor.h"

constexpr uint32_t V8_NO_NODE = UINT32_MAX;

/* The key of a call frame: this, then its function's name, then its URL. */
struct v8_call_frame {
	int64_t line, column; /* from 1; 0 for none */
	uint64_t name_length;
};

struct v8_node {
	uint32_t frame;  /* its id in the table */
	uint32_t parent; /* an index, or V8_NO_NODE */
	uint32_t first_line, line_count;
	uint64_t hits;
	uint64_t size;
	uint64_t offset; /* in the file */
};

struct v8_line_ticks {
	uint64_t line, ticks;
};

struct v8_call_tree {
	struct table frames;
	VEC(struct v8_node) nodes;
	uint32_t root;
	VEC(struct v8_line_ticks) lines;

	/*
	 * For each sample, its node's index or V8_NO_NODE, and its time or size if that is known.
	 */
	VEC(uint32_t) samples;
	VEC(int64_t) times;
	VEC(uint64_t) sizes;
	bool is_whole;
};

/*
 * A failure is left in the cursor, and what came before it is kept. Every parent is then still a
 * node, and no node is its own ancestor. Each frame has a zeroed value of the given size.
 */
void v8_call_tree_read(
	struct v8_call_tree *, struct cursor *, size_t frame_value_size, bool wants_times);
void v8_call_tree_free(struct v8_call_tree *);
