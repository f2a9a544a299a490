#include "profile/tree.h"

#include "base/memory.h"

enum { FIRST_CAPACITY = 1024 };

static size_t
weights_size(const struct call_tree *tree, size_t calls)
{
	return calls * tree->sides * sizeof(uint64_t);
}

static void
resize(struct call_tree *tree, size_t capacity)
{
	if (capacity > UINT32_MAX)
		out_of_memory();
	tree->calls = pages_resize(
		tree->calls, tree->capacity * sizeof(struct call), capacity * sizeof(struct call));
	tree->self = pages_resize(
		tree->self, weights_size(tree, tree->capacity), weights_size(tree, capacity));
	tree->capacity = capacity;
}

void
call_tree_init(struct call_tree *tree, size_t sides)
{
	*tree = (struct call_tree){ .count = 1, .sides = sides };
	resize(tree, FIRST_CAPACITY);
	stack_tree_init(&tree->later_callees, sizeof(uint32_t));
}

void
call_tree_free(struct call_tree *tree)
{
	pages_free(tree->calls, tree->capacity * sizeof(struct call));
	pages_free(tree->self, weights_size(tree, tree->capacity));
	pages_free(tree->total, weights_size(tree, tree->count));
	stack_tree_free(&tree->later_callees);
}

static uint32_t
add_call(struct call_tree *tree, uint32_t caller, uint32_t frame)
{
	const uint32_t call = (uint32_t)tree->count;

	if (unlikely(tree->count++ == tree->capacity))
		resize(tree, 2 * tree->capacity);

	struct call *const calls = tree->calls;
	const uint32_t first = calls[caller].first_callee;
	uint32_t *const link = first == CALL_ROOT ? &calls[caller].first_callee :
						    &calls[first].next_sibling;

	calls[call] = (struct call){ .frame = frame, .caller = caller, .next_sibling = *link };
	*link = call;
	return call;
}

uint32_t
call_tree_callee(struct call_tree *tree, uint32_t caller, uint32_t frame)
{
	const uint32_t first = tree->calls[caller].first_callee;

	if (first == CALL_ROOT)
		return add_call(tree, caller, frame);
	if (tree->calls[first].frame == frame)
		return first;

	const uint32_t entry = stack_push(&tree->later_callees, caller, frame);
	uint32_t *const callee = table_value(&tree->later_callees.nodes, entry);

	if (*callee == CALL_ROOT)
		*callee = add_call(tree, caller, frame);
	return *callee;
}

void
call_tree_sum(struct call_tree *tree)
{
	const size_t sides = tree->sides;
	uint64_t *const total = pages_resize(NULL, 0, weights_size(tree, tree->count));

	for (size_t call = tree->count - 1; call != CALL_ROOT; call--)
		for (size_t side = 0; side < sides; side++) {
			total[call * sides + side] += tree->self[call * sides + side];
			total[tree->calls[call].caller * sides + side] +=
				total[call * sides + side];
		}
	tree->total = total;
}
