#include "qtrace/stack/shapes.h"

void
qt_shapes_init(struct qt_shapes *shapes, bool folds, size_t depth_limit)
{
	*shapes = (struct qt_shapes){ .folds = folds, .depth_limit = depth_limit };
	stack_tree_init(&shapes->tree);
	vec_push(&shapes->stacks, STACK_EMPTY);
	vec_push(&shapes->depths, 0);
}

void
qt_shapes_free(struct qt_shapes *shapes)
{
	stack_tree_free(&shapes->tree);
	free(shapes->stacks.at);
	free(shapes->depths.at);
	free(shapes->chain.stacks);
}

/* A folded stack goes back to the frame's first call, so its neighbours are still true calls. */
static uint32_t
extend(struct qt_shapes *shapes, uint32_t stack, uint32_t frame)
{
	const uint32_t depth = shapes->depths.at[stack];

	if (depth >= shapes->depth_limit)
		return stack;
	for (uint32_t outer = stack;
		shapes->folds && outer != STACK_EMPTY && frame != QT_FRAME_UNKNOWN;
		outer = stack_parent(&shapes->tree, outer))
		if (stack_top(&shapes->tree, outer) == frame)
			return outer;

	const uint32_t longer = stack_push(&shapes->tree, stack, frame);

	if (longer == shapes->depths.count)
		vec_push(&shapes->depths, depth + 1);
	return longer;
}

void
qt_shapes_catch_up(
	struct qt_shapes *shapes, const struct stack_tree *labels, const struct qt_sites *sites)
{
	for (uint32_t next = (uint32_t)shapes->stacks.count; next < labels->count; next++) {
		const uint32_t label = stack_top(labels, next);
		uint32_t stack = shapes->stacks.at[stack_parent(labels, next)];

		if (label & QT_LABEL_CHAIN) {
			(void)stack_path_move(
				&shapes->chain, &sites->chains, label & ~QT_LABEL_CHAIN);
			for (size_t i = 0; i < shapes->chain.depth; i++)
				stack = extend(shapes, stack,
					stack_top(&sites->chains, shapes->chain.stacks[i]));
		} else {
			stack = extend(shapes, stack, label);
		}
		vec_push(&shapes->stacks, stack);
	}
}
