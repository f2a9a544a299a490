/*
 * Interned stacks. A stack is a frame on top of a shorter stack, so each is one node of a tree,
 * whatever its depth. What a frame's number stands for is up to the caller. Stacks are numbered in
 * order of arrival, so a stack's id is above its parent's, and can index an array.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

/* It is nobody's child, so it also stands for "none". */
constexpr int STACK_EMPTY = 0;

/* Most stacks have one child at most. It is noted here, and only later ones are hashed. */
struct stack_node {
	uint32_t parent, frame;
	uint32_t first_child, first_frame;
};

struct stack_slot {
	uint32_t parent, frame;
	uint32_t child; /* STACK_EMPTY if the slot is free */
};

struct stack_tree {
	struct stack_node *nodes;
	size_t count, capacity; /* with the empty stack */

	struct stack_slot *slots; /* open addressing, at most half full */
	size_t slot_mask, slots_used;
};

void stack_tree_init(struct stack_tree *);
void stack_tree_free(struct stack_tree *);

/* The slow half of stack_push, for a stack that is new. */
uint32_t stack_add(struct stack_tree *, uint32_t parent, uint32_t frame);

/* The slot that a later child has, or would get. */
static ALWAYS_INLINE struct stack_slot *
stack_slot(const struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
	for (size_t i = (parent * 0x9e3779b97f4a7c15 + frame * 0xc2b2ae3d27d4eb4f) >> 32;; i++) {
		struct stack_slot *const slot = &tree->slots[i & tree->slot_mask];

		if ((slot->parent == parent && slot->frame == frame) || slot->child == STACK_EMPTY)
			return slot;
	}
}

/* The stack with one more frame. */
static ALWAYS_INLINE uint32_t
stack_push(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
	const struct stack_node *const node = &tree->nodes[parent];
	uint32_t child = node->first_child;

	if (node->first_frame != frame && child != STACK_EMPTY)
		child = stack_slot(tree, parent, frame)->child;
	return likely(child != STACK_EMPTY) ? child : stack_add(tree, parent, frame);
}

/* The stack must not be the empty one, here or in stack_top. */
static inline uint32_t
stack_parent(const struct stack_tree *tree, uint32_t stack)
{
	return tree->nodes[stack].parent;
}

static inline uint32_t
stack_top(const struct stack_tree *tree, uint32_t stack)
{
	return tree->nodes[stack].frame;
}

/* A stack with all the shorter ones under it, from the outermost. All zeros is the empty stack. */
struct stack_path {
	uint32_t *stacks; /* for free() */
	size_t depth, capacity;
};

/* Turn a path into that of another stack. Returns how many frames the two have in common. */
size_t stack_path_move(struct stack_path *, const struct stack_tree *, uint32_t stack);
