#include "profile/reshape.h"

#include <stdlib.h>

#include "base/memory.h"
#include "profile/outline.h"

static void
copy_self(struct call_tree *to, uint32_t place, const struct call_tree *from, uint32_t call)
{
	for (size_t side = 0; side < to->sides; side++)
		call_tree_weights(to, place)[side] += from->self[call * to->sides + side];
}

static void
replace_tree(struct profile *profile, const struct call_tree *tree)
{
	call_tree_free(&profile->tree);
	profile->tree = *tree;
	call_tree_finish(&profile->tree);
}

void
reshape_below(struct profile *profile, uint32_t frame)
{
	const struct call_tree *const old = &profile->tree;
	uint32_t *const places = allocate(old->stacks.count, sizeof(*places));
	struct call_tree tree;

	call_tree_init(&tree, old->sides);
	for (uint32_t i = 1; i < old->stacks.count; i++) {
		const struct stack_node call = old->stacks.nodes[i];

		if (places[call.parent] == CALL_ROOT && call.frame != frame)
			continue;
		places[i] = stack_push(&tree.stacks, places[call.parent], call.frame);
		copy_self(&tree, places[i], old, i);
	}
	free(places);
	replace_tree(profile, &tree);
}

void
reshape_upwards(struct profile *profile, uint32_t frame, size_t depth)
{
	const struct call_tree *const old = &profile->tree;
	struct call_tree tree;

	call_tree_init(&tree, old->sides);
	for (uint32_t end = 1; end < old->stacks.count; end++) {
		uint32_t call = call_self(old, end) > 0 ? end : CALL_ROOT;
		uint32_t place = CALL_ROOT;

		while (call != CALL_ROOT && frame != FRAME_ANY &&
			stack_top(&old->stacks, call) != frame)
			call = stack_parent(&old->stacks, call);
		for (size_t done = 0; call != CALL_ROOT && (depth == 0 || done < depth); done++) {
			place = stack_push(&tree.stacks, place, stack_top(&old->stacks, call));
			call = stack_parent(&old->stacks, call);
		}
		if (place != CALL_ROOT)
			copy_self(&tree, place, old, end);
	}
	replace_tree(profile, &tree);
}

void
reshape_without_details(struct profile *profile, double percent, uint32_t frame)
{
	const struct cutoffs cutoffs = { .percent = percent };
	const struct call_tree *const old = &profile->tree;
	uint32_t *const places = allocate(old->stacks.count, sizeof(*places));
	struct call_tree tree;

	call_tree_init(&tree, old->sides);
	for (uint32_t i = 1; i < old->stacks.count; i++) {
		const struct stack_node call = old->stacks.nodes[i];
		const uint32_t above = places[call.parent];
		const bool is_detail = cutoffs_drop(
			&cutoffs, call_total(old, i), 0, profile->whole);

		if (above != CALL_ROOT && stack_top(&tree.stacks, above) == frame)
			places[i] = above;
		else
			places[i] = stack_push(&tree.stacks, above, is_detail ? frame : call.frame);
		copy_self(&tree, places[i], old, i);
	}
	free(places);
	replace_tree(profile, &tree);
}
