#include "base/stacks.h"

#include "base/memory.h"

constexpr int FIRST_CAPACITY = 1024;

static size_t
slots_size(const struct stack_tree *tree)
{
	return (tree->slot_mask + 1) * sizeof(struct stack_slot);
}

static void
resize_nodes(struct stack_tree *tree, size_t capacity)
{
	if (capacity > UINT32_MAX)
		out_of_memory();
	tree->nodes = pages_resize(tree->nodes, tree->capacity * sizeof(struct stack_node),
		capacity * sizeof(struct stack_node));
	tree->capacity = capacity;
}

void
stack_tree_init(struct stack_tree *tree)
{
	*tree = (struct stack_tree){ .count = 1, .slot_mask = FIRST_CAPACITY - 1 };
	tree->slots = pages_resize(nullptr, 0, slots_size(tree));
	resize_nodes(tree, FIRST_CAPACITY);
}

void
stack_tree_free(struct stack_tree *tree)
{
	pages_free(tree->nodes, tree->capacity * sizeof(struct stack_node));
	pages_free(tree->slots, slots_size(tree));
	*tree = (struct stack_tree){};
}

static void
double_slots(struct stack_tree *tree)
{
	const struct stack_tree old = *tree;

	tree->slot_mask = 2 * old.slot_mask + 1;
	tree->slots = pages_resize(nullptr, 0, slots_size(tree));
	for (const struct stack_slot *slot = old.slots; slot <= &old.slots[old.slot_mask]; slot++)
		if (slot->child != STACK_EMPTY)
			*stack_slot(tree, slot->parent, slot->frame) = *slot;
	pages_free(old.slots, slots_size(&old));
}

uint32_t
stack_add(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
	const uint32_t child = (uint32_t)tree->count;

	if (unlikely(tree->count++ == tree->capacity))
		resize_nodes(tree, 2 * tree->capacity);
	tree->nodes[child] = (struct stack_node){ .parent = parent, .frame = frame };
	if (tree->nodes[parent].first_child == STACK_EMPTY) {
		tree->nodes[parent].first_child = child;
		tree->nodes[parent].first_frame = frame;
		return child;
	}
	if (unlikely(++tree->slots_used > tree->slot_mask / 2))
		double_slots(tree);
	*stack_slot(tree, parent, frame) = (struct stack_slot){ parent, frame, child };
	return child;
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
