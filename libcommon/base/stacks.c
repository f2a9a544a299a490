#include "base/stacks.h"

#include <stdlib.h>

#include "base/memory.h"

void
stack_tree_init(struct stack_tree *tree, size_t value_size)
{
	table_init(&tree->nodes, value_size);
	tree->recent = allocate(1 << STACK_RECENT_BITS, sizeof(*tree->recent));
}

void
stack_tree_free(struct stack_tree *tree)
{
	table_free(&tree->nodes);
	free(tree->recent);
	tree->recent = NULL;
}

uint32_t
stack_intern(struct stack_tree *tree, uint64_t key)
{
	char bytes[sizeof(key)];
	const struct text text = { bytes, sizeof(bytes) };

	store_le64(bytes, key);

	const uint32_t known = table_find(&tree->nodes, text, table_hash(text));

	return likely(known != 0) ? known : table_intern(&tree->nodes, text);
}

size_t
stack_path_move(struct stack_path *path, const struct stack_tree *tree, uint32_t stack)
{
	size_t common = path->depth;
	size_t added = 0;

	/* Ids grow with depth, so the greater of two cannot be the common part. */
	for (uint32_t rest = stack;; added++) {
		while (common > 0 && path->stacks[common - 1] > rest)
			common--;
		if (rest == (common > 0 ? path->stacks[common - 1] : STACK_EMPTY))
			break;
		rest = stack_parent(tree, rest);
	}
	path->depth = common + added;
	if (unlikely(path->depth > path->capacity))
		path->stacks = grow(path->stacks, &path->capacity, path->depth, sizeof(stack));
	for (size_t i = path->depth; i > common; stack = stack_parent(tree, stack))
		path->stacks[--i] = stack;
	return common;
}
