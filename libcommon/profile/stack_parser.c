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
stack_parser_init(struct stack_parser *stack_parser, struct profile *profile, bool has_escapes)
{
	*stack_parser = (struct stack_parser){ .profile = profile, .has_escapes = has_escapes };
	table_init(&stack_parser->spellings, sizeof(uint32_t));
}

void
stack_parser_free(struct stack_parser *stack_parser)
{
	table_free(&stack_parser->spellings);
	buffer_free(&stack_parser->last_stack);
	buffer_free(&stack_parser->scratch);
	free(stack_parser->steps);
}

static uint32_t
decode_frame(struct stack_parser *stack_parser, struct text spelling)
{
	if (text_is(spelling, "?"))
		return FRAME_UNKNOWN;
	if (text_is(spelling, "-"))
		return profile_frame(stack_parser->profile, text_of(""));
	if (!stack_parser->has_escapes || !text_has(spelling, '\\'))
		return profile_frame(stack_parser->profile, spelling);
	stack_parser->scratch.length = 0;
	unescape_field(&stack_parser->scratch, spelling);
	return profile_frame(stack_parser->profile, buffer_text(&stack_parser->scratch));
}

static uint32_t
frame_spelled(struct stack_parser *stack_parser, struct text spelling)
{
	struct table *const spellings = &stack_parser->spellings;
	const uint32_t *const known = table_look_up(spellings, spelling);

	if (likely(known != nullptr))
		return *known;

	const uint32_t frame = decode_frame(stack_parser, spelling);

	*(uint32_t *)table_get(spellings, spelling) = frame;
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
shared_depth(const struct stack_parser *stack_parser, struct text stack)
{
	const size_t shared = shared_length(stack, buffer_text(&stack_parser->last_stack));
	size_t depth = stack_parser->depth;

	while (depth > 0 && stack_parser->steps[depth - 1].end >= shared)
		depth--;
	return depth;
}

uint32_t
stack_parser_read(struct stack_parser *stack_parser, struct text stack)
{
	size_t depth = shared_depth(stack_parser, stack);
	uint32_t call = depth > 0 ? stack_parser->steps[depth - 1].call : CALL_ROOT;
	size_t start = depth > 0 ? stack_parser->steps[depth - 1].end + 1 : 0;

	stack_parser->last_stack.length = start;
	buffer_add(&stack_parser->last_stack, text_after(stack, start));
	while (start <= stack.length) {
		const char *const semicolon = memchr(
			stack.bytes + start, ';', stack.length - start);
		const size_t end = semicolon != nullptr ? (size_t)(semicolon - stack.bytes) :
							  stack.length;
		const struct text spelling = { stack.bytes + start, end - start };

		call = stack_push(&stack_parser->profile->tree.stacks, call,
			frame_spelled(stack_parser, spelling));
		if (unlikely(depth == stack_parser->step_capacity))
			stack_parser->steps = grow(stack_parser->steps,
				&stack_parser->step_capacity, depth + 1, sizeof(struct step));
		stack_parser->steps[depth++] = (struct step){ (uint32_t)end, call };
		start = end + 1;
	}
	stack_parser->depth = depth;
	return call;
}
