/*
 * Weighted stacks, merged into a tree of calls. A call is a frame at one place in the tree, and its
 * number is above its caller's. What a frame's number stands for is up to the owner.
 */
#pragma once

#include "base/stacks.h"

/* The root has no frame. It is nobody's callee, so it also stands for "none". */
enum { CALL_ROOT = 0 };

struct call {
	uint32_t frame;
	uint32_t caller;
	uint32_t first_callee;
	uint32_t next_sibling;
};

struct call_tree {
	struct call *calls;
	size_t count, capacity;

	size_t sides;    /* which are weighed apart: 1, or 2 for a comparison */
	uint64_t *self;  /* of the stacks that end in a call: each side of the first, and so on */
	uint64_t *total; /* the same with its callees, after call_tree_sum */

	/* Most calls have one callee, so only the later ones are hashed. */
	struct stack_tree later_callees;
};

void call_tree_init(struct call_tree *, size_t sides);
void call_tree_free(struct call_tree *);

/* The call of a frame by a caller, which is added if it is new. */
uint32_t call_tree_callee(struct call_tree *, uint32_t caller, uint32_t frame);

/* Work out the totals, once all stacks are in. */
void call_tree_sum(struct call_tree *);

/* A call's weight on all sides, from self or total. */
static inline uint64_t
call_weight(const struct call_tree *tree, const uint64_t weights[], uint32_t call)
{
	return tree->sides == 1 ? weights[call] :
				  weights[2 * (size_t)call] + weights[2 * (size_t)call + 1];
}

static inline uint64_t
call_self(const struct call_tree *tree, uint32_t call)
{
	return call_weight(tree, tree->self, call);
}

static inline uint64_t
call_total(const struct call_tree *tree, uint32_t call)
{
	return call_weight(tree, tree->total, call);
}
