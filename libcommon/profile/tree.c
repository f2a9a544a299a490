#include "profile/tree.h"

#include "base/memory.h"

static size_t
weights_size(const struct call_tree *tree, size_t calls)
{
	return calls * tree->sides * sizeof(uint64_t);
}

void
call_tree_init(struct call_tree *tree, size_t sides)
{
	*tree = (struct call_tree){ .sides = sides };
	stack_tree_init(&tree->stacks);
}

void
call_tree_free(struct call_tree *tree)
{
	pages_free(tree->self, weights_size(tree, tree->self_capacity));
	pages_free(tree->total, weights_size(tree, tree->stacks.count));
	pages_free(tree->next_sibling, tree->stacks.count * sizeof(uint32_t));
	stack_tree_free(&tree->stacks);
}

uint64_t *
call_tree_weights(struct call_tree *tree, uint32_t call)
{
	if (unlikely(tree->self_capacity < tree->stacks.capacity)) {
		tree->self = pages_resize(tree->self, weights_size(tree, tree->self_capacity),
			weights_size(tree, tree->stacks.capacity));
		tree->self_capacity = tree->stacks.capacity;
	}
	return &tree->self[call * tree->sides];
}

void
call_tree_finish(struct call_tree *tree)
{
	const size_t sides = tree->sides;
	const struct stack_node *const nodes = tree->stacks.nodes;
	const uint64_t *const self = call_tree_weights(tree, CALL_ROOT);
	uint64_t *const total = pages_resize(nullptr, 0, weights_size(tree, tree->stacks.count));
	uint32_t *const next = pages_resize(nullptr, 0, tree->stacks.count * sizeof(uint32_t));

	for (uint32_t call = (uint32_t)tree->stacks.count - 1; call != CALL_ROOT; call--) {
		const uint32_t caller = nodes[call].parent;
		const uint32_t first = nodes[caller].first_child;

		for (size_t side = 0; side < sides; side++) {
			total[call * sides + side] += self[call * sides + side];
			total[caller * sides + side] += total[call * sides + side];
		}
		if (call != first) {
			next[call] = next[first];
			next[first] = call;
		}
	}
	pages_free(tree->total, weights_size(tree, tree->stacks.count));
	pages_free(tree->next_sibling, tree->stacks.count * sizeof(uint32_t));
	tree->total = total;
	tree->next_sibling = next;
}
