/* Stacks as they are shown: with inlined functions, without recursion, or cut at a depth. */
#pragma once

#include "qtrace/stack/sites.h"

struct qt_shapes {
	bool folds;
	size_t depth_limit;
	struct stack_tree tree;
	VEC(uint32_t) stacks; /* by the stack of labels that each stands for */
	VEC(uint32_t) depths; /* by its own stacks */
	struct stack_path chain;
};

void qt_shapes_init(struct qt_shapes *, bool folds, size_t depth_limit);
void qt_shapes_free(struct qt_shapes *);

/* The slow half of qt_shape_of. */
void qt_shapes_catch_up(struct qt_shapes *, const struct stack_tree *, const struct qt_sites *);

/* From a stack of labels to one of frames in the shapes' own tree. */
static inline uint32_t
qt_shape_of(struct qt_shapes *shapes, const struct stack_tree *labels, const struct qt_sites *sites,
	uint32_t stack)
{
	if (unlikely(stack >= shapes->stacks.count))
		qt_shapes_catch_up(shapes, labels, sites);
	return shapes->stacks.at[stack];
}
