/*
 * Interned stacks. A stack is a frame on top of a shorter stack, so each is one entry of a table,
 * whatever its depth. What a frame's number stands for is up to the caller. A stack's id is above
 * its parent's; table_value and table_next apply to it.
 */
#pragma once

#include "base/bytes.h"
#include "base/table.h"

enum { STACK_EMPTY = 0 };

/* Most pushes repeat a recent one. Remembering those spares the table's two cache misses. */
enum { STACK_RECENT_BITS = 14 };

struct stack_recent {
	uint64_t key;
	uint32_t stack; /* STACK_EMPTY in a free entry */
};

struct stack_tree {
	struct table nodes;
	struct stack_recent *recent;
};

/* Each stack but the empty one has a value of this size, zeros at first. */
void stack_tree_init(struct stack_tree *, size_t value_size);
void stack_tree_free(struct stack_tree *);

/* The slow half of stack_push. */
uint32_t stack_intern(struct stack_tree *, uint64_t key);

/* The stack with one more frame. */
static ALWAYS_INLINE uint32_t
stack_push(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
	const uint64_t key = (uint64_t)frame << 32 | parent;
	struct stack_recent *const recent =
		&tree->recent[key * 0x9e3779b97f4a7c15 >> (64 - STACK_RECENT_BITS)];

	if (unlikely(recent->key != key || recent->stack == STACK_EMPTY))
		*recent = (struct stack_recent){ key, stack_intern(tree, key) };
	return recent->stack;
}

/* These two take any stack but the empty one. */
static inline uint32_t
stack_parent(const struct stack_tree *tree, uint32_t stack)
{
	return load_le32(table_key(&tree->nodes, stack).bytes);
}

static inline uint32_t
stack_top(const struct stack_tree *tree, uint32_t stack)
{
	return load_le32(table_key(&tree->nodes, stack).bytes + 4);
}

/* A stack with all the shorter ones under it, from the outermost. All zeros is the empty stack. */
struct stack_path {
	uint32_t *stacks; /* for free() */
	size_t depth, capacity;
};

/* Turn a path into that of another stack. Returns how many frames the two have in common. */
size_t stack_path_move(struct stack_path *, const struct stack_tree *, uint32_t stack);
