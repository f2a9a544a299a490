#include "profile/outline.h"

#include <stdlib.h>

#include "base/memory.h"

struct pending_call {
	uint32_t call;
	uint32_t depth;
};

/* Pending calls are taken from the end, so this sorts them last to first. */
static int
compare_calls(const void *left, const void *right, void *argument)
{
	const struct outline *const outline = argument;
	const struct profile *const profile = outline->profile;
	const struct call_tree *const tree = &profile->tree;
	const uint32_t a = ((const struct pending_call *)right)->call;
	const uint32_t b = ((const struct pending_call *)left)->call;

	if (outline->order == OUTLINE_BY_WEIGHT && call_total(tree, a) != call_total(tree, b))
		return call_total(tree, a) > call_total(tree, b) ? -1 : 1;
	return text_compare(profile_name(profile, stack_top(&tree->stacks, a)),
		profile_name(profile, stack_top(&tree->stacks, b)));
}

static bool
is_too_light(const struct outline *outline, uint32_t callee)
{
	const struct call_tree *const tree = &outline->profile->tree;
	const struct cutoffs *const cutoffs = &outline->cutoffs;

	return (cutoffs->percent > 0 || cutoffs->parent_percent > 0) &&
		cutoffs_drop(cutoffs, call_total(tree, callee), call_total(tree, outline->call),
			outline->profile->whole);
}

static void
queue_callees(struct outline *outline)
{
	const struct call_tree *const tree = &outline->profile->tree;
	const size_t start = outline->pending.count;
	const size_t limit = outline->cutoffs.siblings;

	for (uint32_t callee = tree->stacks.nodes[outline->call].first_child; callee != CALL_ROOT;
		callee = tree->next_sibling[callee]) {
		if (is_too_light(outline, callee))
			continue;
		vec_push(&outline->pending,
			(struct pending_call){ callee, (uint32_t)outline->depth + 1 });
	}

	const size_t count = outline->pending.count - start;

	if (count > 1 && outline->order != OUTLINE_ANY_ORDER)
		qsort_r(&outline->pending.at[start], count, sizeof(struct pending_call),
			compare_calls, outline);
	if (limit > 0 && count > limit) {
		memmove(&outline->pending.at[start], &outline->pending.at[start + count - limit],
			limit * sizeof(struct pending_call));
		outline->pending.count = start + limit;
	}
}

bool
outline_next(struct outline *outline)
{
	if (outline->cutoffs.depth == 0 || outline->depth < outline->cutoffs.depth)
		queue_callees(outline);
	if (outline->pending.count == 0) {
		free(outline->pending.at);
		free(outline->path);
		return false;
	}

	const struct pending_call next = outline->pending.at[--outline->pending.count];

	if (unlikely(next.depth >= outline->path_capacity)) {
		outline->path = grow(outline->path, &outline->path_capacity, (size_t)next.depth + 1,
			sizeof(*outline->path));
		outline->path[0] = CALL_ROOT;
	}
	outline->depth = next.depth;
	outline->path[next.depth] = outline->call = next.call;
	return true;
}
