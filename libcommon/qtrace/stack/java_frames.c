#include "qtrace/stack/java_frames.h"

#include <stdlib.h>

#include "base/memory.h"

constexpr uint32_t NO_HOST = UINT32_MAX;

struct qt_java_frame {
	uint64_t serial;
	size_t level;  /* in the shadow stack, from 0, of the function that it stands on */
	uint32_t host; /* that function, which stays in the stack even if it jumps to another */
	uint32_t frame;
	bool is_native; /* then the shadow stack shows it */
};

void
qt_java_frames_free(struct qt_java_frames *java_frames)
{
	free(java_frames->stacks);
	free(java_frames->methods.at);
}

static uint32_t
function_at(const struct qt_shadow_stack *shadow, size_t level)
{
	return level < shadow->callers.count ? shadow->callers.at[level].frame : shadow->site.frame;
}

/* Take note of how far the shadow stack has been cut back. */
static void
catch_up(struct qt_java_frames *java_frames, struct qt_shadow_stack *shadow)
{
	java_frames->valid = (size_t)min_u64(java_frames->valid, shadow->kept);
	shadow->kept = shadow->callers.count;
}

void
qt_java_frames_update(struct qt_java_frames *java_frames, struct qt_shadow_stack *shadow)
{
	for (size_t i = java_frames->methods.count; i-- > 0;) {
		struct qt_java_frame *const method = &java_frames->methods.at[i];

		if (method->level <= shadow->kept && method->host != NO_HOST)
			break;
		method->level = (size_t)min_u64(method->level, shadow->kept);
		method->host = function_at(shadow, method->level);
	}
	catch_up(java_frames, shadow);
}

static void
drop_left_methods(struct qt_java_frames *java_frames, struct qt_method_stack current)
{
	for (; java_frames->methods.count > 0; java_frames->methods.count--) {
		const size_t last = java_frames->methods.count - 1;

		if (last < current.depth &&
			current.frames[last].serial == java_frames->methods.at[last].serial)
			return;
		java_frames->valid = (size_t)min_u64(
			java_frames->valid, java_frames->methods.at[last].level);
	}
}

void
qt_java_frames_set(struct qt_java_frames *java_frames, struct qt_shadow_stack *shadow,
	struct qt_method_stack current, struct qt_sites *sites)
{
	drop_left_methods(java_frames, current);
	qt_java_frames_update(java_frames, shadow);
	while (java_frames->methods.count < current.depth) {
		const struct qt_method_frame *const entry =
			&current.frames[java_frames->methods.count];
		const struct qt_method *const method = entry->method;

		vec_push(&java_frames->methods,
			(struct qt_java_frame){
				.serial = entry->serial,
				.level = shadow->callers.count,
				.host = NO_HOST,
				.frame = qt_sites_frame(sites, method->name, method->object),
				.is_native = method->is_native,
			});
	}
}

uint32_t
qt_java_frames_stack(
	struct qt_java_frames *java_frames, struct qt_shadow_stack *shadow, struct stack_tree *tree)
{
	catch_up(java_frames, shadow);

	size_t level = java_frames->valid;
	uint32_t stack = level > 0 ? java_frames->stacks[level - 1] : STACK_EMPTY;
	size_t next = java_frames->methods.count;

	while (next > 0 && java_frames->methods.at[next - 1].level >= level)
		next--;
	if (unlikely(shadow->callers.count >= java_frames->stack_capacity))
		java_frames->stacks = grow(java_frames->stacks, &java_frames->stack_capacity,
			shadow->callers.count + 1, sizeof(stack));
	for (; level <= shadow->callers.count; level++) {
		uint32_t host = NO_HOST;

		for (; next < java_frames->methods.count &&
			java_frames->methods.at[next].level == level;
			next++) {
			const struct qt_java_frame *const method = &java_frames->methods.at[next];

			if (method->is_native)
				continue;
			if (host == NO_HOST)
				stack = stack_push(tree, stack, host = method->host);
			stack = stack_push(tree, stack, method->frame);
		}
		if (function_at(shadow, level) != host)
			stack = stack_push(tree, stack,
				level < shadow->callers.count ? shadow->callers.at[level].label :
								shadow->site.label);
		java_frames->stacks[level] = stack;
	}
	java_frames->valid = shadow->callers.count;
	return stack;
}
