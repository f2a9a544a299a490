#include "base/stacks.h"

void
stack_tree_init(struct stack_tree *tree, size_t value_size)
{
	table_init(&tree->nodes, value_size);
}

void
stack_tree_free(struct stack_tree *tree)
{
	table_free(&tree->nodes);
}
