#include "render/flamegraph/code_kinds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "profile/reshape.h"
#include "render/flamegraph/libraries.h"

/* The frame with the same name and the kernel's mark. */
static uint32_t
add_kernel_twin(struct code_kinds *code_kinds, struct profile *profile, uint32_t frame)
{
	AUTO_BUFFER struct buffer name = {};

	buffer_add(&name, profile_name(profile, frame));
	buffer_add(&name, text_of(KERNEL_MARK));

	const uint32_t twin = profile_frame(profile, buffer_text(&name));

	code_kinds->by_frame[twin] = KIND_KERNEL;
	return twin;
}

static void
mark_kernel_callees(struct code_kinds *code_kinds, struct profile *profile)
{
	const struct stack_tree *const stacks = &profile->tree.stacks;
	uint32_t *const twins = allocate(profile->frame_count, sizeof(*twins));
	uint32_t *const frames = allocate(stacks->count, sizeof(*frames)); /* by call */
	bool has_twins = false;

	for (uint32_t call = 1; call < stacks->count; call++) {
		const uint32_t frame = frames[call] = stack_top(stacks, call);

		if (code_kinds->by_frame[frame] != KIND_NATIVE ||
			code_kinds->by_frame[frames[stack_parent(stacks, call)]] != KIND_KERNEL)
			continue;
		if (twins[frame] == 0)
			twins[frame] = add_kernel_twin(code_kinds, profile, frame);
		frames[call] = twins[frame];
		has_twins = true;
	}
	if (has_twins)
		reshape_with_frames(profile, frames);
	free(twins);
	free(frames);
}

void
code_kinds_find(struct code_kinds *code_kinds, struct profile *profile)
{
	const struct call_tree *const tree = &profile->tree;
	struct languages_seen languages_seen = {};

	/* With room for a twin of each frame. */
	*code_kinds = (struct code_kinds){ .by_frame = allocate(2, profile->frame_count),
		.palette = palette_of_kinds,
		.colours = allocate(2, profile->frame_count) };
	for (uint32_t frame = 0; frame < profile->frame_count; frame++)
		languages_add(&languages_seen, profile_name(profile, frame));
	for (uint32_t frame = 0; frame < profile->frame_count; frame++)
		code_kinds->by_frame[frame] = (uint8_t)frame_kind(
			profile_name(profile, frame), languages_seen);
	if (!languages_seen.has_kernel_marks)
		mark_kernel_callees(code_kinds, profile);
	libraries_colour(code_kinds, profile);
	for (uint32_t call = 1; call < tree->stacks.count; call++)
		code_kinds->weights[code_kinds->colours[stack_top(&tree->stacks, call)]] +=
			call_self(tree, call);
}

void
code_kinds_free(struct code_kinds *code_kinds)
{
	free(code_kinds->by_frame);
	free(code_kinds->colours);
	arena_free(&code_kinds->arena);
}
