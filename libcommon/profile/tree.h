/*
 * Stacks with weights. Seen as a node of their tree, a stack is a call: of its top frame, by the
 * stack under it.
 */
#pragma once

#include "base/stacks.h"

constexpr int CALL_ROOT = STACK_EMPTY;

struct call_tree {
	struct stack_tree stacks;
	size_t sides; /* which are weighed apart: 1, or 2 for a comparison */

	/* The weight of the stacks that end in each call, with its sides next to each other. */
	uint64_t *self;
	size_t self_capacity;

	/* After call_tree_finish. */
	uint64_t *total;        /* the same as self, with all callees */
	uint32_t *next_sibling; /* from a first child on, until CALL_ROOT */
};

void call_tree_init(struct call_tree *, size_t sides);
void call_tree_free(struct call_tree *);

/* Where to add to a call's weights. The pointer lasts until this is next called. */
uint64_t *call_tree_weights(struct call_tree *, uint32_t call);

/* Call when all stacks are in, and again if their weights change. */
void call_tree_finish(struct call_tree *);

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
