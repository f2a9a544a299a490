/*
 * Interned stacks. A stack is a frame on top of a shorter stack, so each is one entry of a table,
 * whatever its depth. What a frame's number stands for is up to the caller. A stack's id is above
 * its parent's; table_value and table_next apply to it.
 */
#pragma once

#include "base/bytes.h"
#include "base/table.h"

enum { STACK_EMPTY = 0 };

struct stack_tree {
	struct table nodes;
};

/* Each stack but the empty one has a value of this size, zeros at first. */
void stack_tree_init(struct stack_tree *, size_t value_size);
void stack_tree_free(struct stack_tree *);

/* The stack with one more frame. */
static ALWAYS_INLINE uint32_t
stack_push(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
	char bytes[8];
	const struct text key = { bytes, sizeof(bytes) };

	store_le64(bytes, (uint64_t)frame << 32 | parent);

	const uint32_t known = table_find(&tree->nodes, key, table_hash(key));

	return likely(known != 0) ? known : table_intern(&tree->nodes, key);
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
