/* Who keeps what alive. An object dominates another if every path from a root passes through it. */
#pragma once

#include "base/stacks.h"
#include "heap/graph.h"

/* A stack of owners has at most this many frames. A deeper one has HEAP_MORE_OWNERS in it. */
constexpr size_t HEAP_OWNERS_LIMIT = 64;

constexpr uint32_t HEAP_MORE_OWNERS = UINT32_MAX;

/* The arrays are by object. */
struct heap_dominators {
	uint32_t *nearest; /* the graph's top for an object that no other dominates */
	uint64_t *retained;
	bool *is_outermost; /* it has a size, and no dominator with one is of its class */
	uint32_t *owners;   /* NULL unless they were asked for; the frames are classes */
	struct stack_tree stacks;
};

/* NULL if the graph is partial. This uses up its edges, so ask for paths first. */
struct heap_dominators *heap_dominators_open(struct heap_graph *, bool with_owners);
void heap_dominators_close(struct heap_dominators *); /* accepts NULL */

/* Fill in is_outermost. */
void heap_dominators_find_outermost(struct heap_dominators *, const struct heap_graph *);

/* A frame_namer whose source is the objects. */
struct text heap_owner_name(const void *objects, uint32_t frame);
