#include "profile/reshape.h"

#include <stdlib.h>

#include "base/memory.h"
#include "profile/outline.h"

static void
copy_self(struct call_tree *to, uint32_t place, const struct call_tree *from, uint32_t call)
{
	for (size_t side = 0; place != CALL_ROOT && side < to->sides; side++)
		call_tree_weights(to, place)[side] += from->self[call * to->sides + side];
}

static void
replace_tree(struct profile *profile, const struct call_tree *tree)
{
	call_tree_free(&profile->tree);
	profile->tree = *tree;
	call_tree_finish(&profile->tree);
}

struct move {
	const struct profile *profile;
	uint32_t frame;
	struct cutoffs cutoffs;
	const uint32_t *frames; /* by call */
};

/* Where a call goes in the new tree, given where its caller went. CALL_ROOT drops its weight. */
typedef uint32_t placer(const struct move *, uint32_t call, struct stack_tree *, uint32_t above);

static void
move_calls(struct profile *profile, placer *place, const struct move *move)
{
	const struct call_tree *const old = &profile->tree;
	uint32_t *const places = allocate(old->stacks.count, sizeof(*places));
	struct call_tree tree;

	call_tree_init(&tree, old->sides);
	for (uint32_t call = 1; call < old->stacks.count; call++) {
		places[call] = place(
			move, call, &tree.stacks, places[stack_parent(&old->stacks, call)]);
		copy_self(&tree, places[call], old, call);
	}
	free(places);
	replace_tree(profile, &tree);
}

static uint32_t
place_renamed(const struct move *move, uint32_t call, struct stack_tree *stacks, uint32_t above)
{
	return stack_push(stacks, above, move->frames[call]);
}

void
reshape_with_frames(struct profile *profile, const uint32_t frames[])
{
	move_calls(profile, place_renamed, &(struct move){ .frames = frames });
}

static uint32_t
place_below(const struct move *move, uint32_t call, struct stack_tree *stacks, uint32_t above)
{
	const uint32_t frame = stack_top(&move->profile->tree.stacks, call);

	return above != CALL_ROOT || frame == move->frame ? stack_push(stacks, above, frame) :
							    CALL_ROOT;
}

void
reshape_below(struct profile *profile, uint32_t frame)
{
	move_calls(profile, place_below, &(struct move){ .profile = profile, .frame = frame });
}

static uint32_t
place_or_merge(const struct move *move, uint32_t call, struct stack_tree *stacks, uint32_t above)
{
	const struct call_tree *const old = &move->profile->tree;
	const bool is_detail = cutoffs_drop(
		&move->cutoffs, call_total(old, call), 0, move->profile->whole);

	if (above != CALL_ROOT && stack_top(stacks, above) == move->frame)
		return above;
	return stack_push(stacks, above, is_detail ? move->frame : stack_top(&old->stacks, call));
}

void
reshape_without_details(struct profile *profile, double percent, uint32_t frame)
{
	move_calls(profile, place_or_merge,
		&(struct move){ .profile = profile, .frame = frame, .cutoffs.percent = percent });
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
		copy_self(&tree, place, old, end);
	}
	replace_tree(profile, &tree);
}
