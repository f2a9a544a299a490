#include "profile/stack_parser.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "tsv/escape.h"

constexpr int LONG_STRIDE = 256;

struct step {
	uint32_t end; /* of the frame's text in the stack */
	uint32_t call;
};

void
tracer_init(struct tracer *tracer, struct profile *profile, bool has_escapes)
{
	*tracer = (struct tracer){ .profile = profile, .has_escapes = has_escapes };
	table_init(&tracer->spellings, sizeof(uint32_t));
}

void
tracer_free(struct tracer *tracer)
{
	table_free(&tracer->spellings);
	buffer_free(&tracer->last_stack);
	buffer_free(&tracer->scratch);
	free(tracer->steps);
}

static uint32_t
decode_frame(struct tracer *tracer, struct text spelling)
{
	if (text_is(spelling, "?"))
		return FRAME_UNKNOWN;
	if (text_is(spelling, "-"))
		return profile_frame(tracer->profile, text_of(""));
	if (!tracer->has_escapes || !text_has(spelling, '\\'))
		return profile_frame(tracer->profile, spelling);
	tracer->scratch.length = 0;
	unescape_field(&tracer->scratch, spelling);
	return profile_frame(tracer->profile, buffer_text(&tracer->scratch));
}

static uint32_t
frame_spelled(struct tracer *tracer, struct text spelling)
{
	struct table *const spellings = &tracer->spellings;
	const uint32_t *const known = table_look_up(spellings, spelling);

	if (likely(known != nullptr))
		return *known;

	const uint32_t frame = decode_frame(tracer, spelling);

	*(uint32_t *)table_value(spellings, table_intern(spellings, spelling)) = frame;
	return frame;
}

static size_t
shared_length(struct text a, struct text b)
{
	const size_t limit = (size_t)min_u64(a.length, b.length);
	size_t length = 0;

	while (length + LONG_STRIDE <= limit &&
		memcmp(a.bytes + length, b.bytes + length, LONG_STRIDE) == 0)
		length += LONG_STRIDE;
	while (length + 8 <= limit && load_le64(a.bytes + length) == load_le64(b.bytes + length))
		length += 8;
	while (length < limit && a.bytes[length] == b.bytes[length])
		length++;
	return length;
}

/* How many of the last stack's frames start this one too, with more after them. */
static size_t
shared_depth(const struct tracer *tracer, struct text stack)
{
	const size_t shared = shared_length(stack, buffer_text(&tracer->last_stack));
	size_t depth = tracer->depth;

	while (depth > 0 && tracer->steps[depth - 1].end >= shared)
		depth--;
	return depth;
}

uint32_t
tracer_follow(struct tracer *tracer, struct text stack)
{
	size_t depth = shared_depth(tracer, stack);
	uint32_t call = depth > 0 ? tracer->steps[depth - 1].call : CALL_ROOT;
	size_t start = depth > 0 ? tracer->steps[depth - 1].end + 1 : 0;

	tracer->last_stack.length = start;
	buffer_add(&tracer->last_stack, text_after(stack, start));
	while (start <= stack.length) {
		const char *const semicolon = memchr(
			stack.bytes + start, ';', stack.length - start);
		const size_t end = semicolon != nullptr ? (size_t)(semicolon - stack.bytes) :
							  stack.length;
		const struct text spelling = { stack.bytes + start, end - start };

		call = stack_push(
			&tracer->profile->tree.stacks, call, frame_spelled(tracer, spelling));
		if (unlikely(depth == tracer->step_capacity))
			tracer->steps = grow(tracer->steps, &tracer->step_capacity, depth + 1,
				sizeof(struct step));
		tracer->steps[depth++] = (struct step){ (uint32_t)end, call };
		start = end + 1;
	}
	tracer->depth = depth;
	return call;
}
