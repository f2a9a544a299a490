#include "qtrace/stack/java_frames.h"

#include <stdlib.h>

#include "base/memory.h"

constexpr uint32_t NO_HOST = UINT32_MAX;

struct qt_woven_method {
	uint64_t serial;
	size_t level;  /* in the chain, from 0, of the function that it stands on */
	uint32_t host; /* that function, which stays in the stack even if it jumps to another */
	uint32_t frame;
	bool is_native; /* then the chain shows it */
};

void
qt_weave_free(struct qt_weave *weave)
{
	free(weave->stacks);
	free(weave->methods);
}

static uint32_t
function_at(const struct qt_chain *chain, size_t level)
{
	return level < chain->depth ? chain->links[level].frame : chain->site.frame;
}

/* Take note of how far the chain has been cut back. */
static void
catch_up(struct qt_weave *weave, struct qt_chain *chain)
{
	weave->valid = (size_t)min_u64(weave->valid, chain->kept);
	chain->kept = chain->depth;
}

void
qt_weave_settle(struct qt_weave *weave, struct qt_chain *chain)
{
	for (size_t i = weave->method_count; i-- > 0;) {
		struct qt_woven_method *const method = &weave->methods[i];

		if (method->level <= chain->kept && method->host != NO_HOST)
			break;
		method->level = (size_t)min_u64(method->level, chain->kept);
		method->host = function_at(chain, method->level);
	}
	catch_up(weave, chain);
}

static void
drop_left_methods(struct qt_weave *weave, struct qt_method_stack current)
{
	for (; weave->method_count > 0; weave->method_count--) {
		const size_t last = weave->method_count - 1;

		if (last < current.depth &&
			current.frames[last].serial == weave->methods[last].serial)
			return;
		weave->valid = (size_t)min_u64(weave->valid, weave->methods[last].level);
	}
}

void
qt_weave_methods(struct qt_weave *weave, struct qt_chain *chain, struct qt_method_stack current,
	struct qt_sites *sites)
{
	drop_left_methods(weave, current);
	qt_weave_settle(weave, chain);
	while (weave->method_count < current.depth) {
		const struct qt_method_frame *const entry = &current.frames[weave->method_count];
		const struct qt_method *const method = entry->method;

		weave->methods = grow(weave->methods, &weave->method_capacity,
			weave->method_count + 1, sizeof(*weave->methods));
		weave->methods[weave->method_count++] = (struct qt_woven_method){
			.serial = entry->serial,
			.level = chain->depth,
			.host = NO_HOST,
			.frame = qt_sites_frame(sites, method->name, method->object),
			.is_native = method->is_native,
		};
	}
}

uint32_t
qt_weave_stack(struct qt_weave *weave, struct qt_chain *chain, struct stack_tree *tree)
{
	catch_up(weave, chain);

	size_t level = weave->valid;
	uint32_t stack = level > 0 ? weave->stacks[level - 1] : STACK_EMPTY;
	size_t next = weave->method_count;

	while (next > 0 && weave->methods[next - 1].level >= level)
		next--;
	if (unlikely(chain->depth >= weave->stack_capacity))
		weave->stacks = grow(
			weave->stacks, &weave->stack_capacity, chain->depth + 1, sizeof(stack));
	for (; level <= chain->depth; level++) {
		uint32_t host = NO_HOST;

		for (; next < weave->method_count && weave->methods[next].level == level; next++) {
			const struct qt_woven_method *const method = &weave->methods[next];

			if (method->is_native)
				continue;
			if (host == NO_HOST)
				stack = stack_push(tree, stack, host = method->host);
			stack = stack_push(tree, stack, method->frame);
		}
		if (function_at(chain, level) != host)
			stack = stack_push(tree, stack, function_at(chain, level));
		weave->stacks[level] = stack;
	}
	weave->valid = chain->depth;
	return stack;
}
