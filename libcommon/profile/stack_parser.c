#include "profile/stack_parser.h"

#include <stdlib.h>

#include "base/frame_end.h"
#include "base/memory.h"
#include "base/number.h"
#include "tsv/escape.h"

constexpr int LONG_STRIDE = 256;

struct step {
	uint32_t end;  /* of the frame's text in the stack */
	uint32_t seen; /* the last byte that this end, or an earlier one, depends on */
	uint32_t call;
};

struct spelling {
	uint32_t frame;
	bool is_decoded;
	bool may_go_on; /* past the semicolon after it */
};

void
stack_parser_init(struct stack_parser *stack_parser, struct profile *profile, bool has_escapes)
{
	*stack_parser = (struct stack_parser){ .profile = profile, .has_escapes = has_escapes };
	table_init(&stack_parser->spellings, sizeof(struct spelling));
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

static ALWAYS_INLINE struct spelling *
look_up(struct stack_parser *stack_parser, struct text text)
{
	struct spelling *spelling = table_look_up(&stack_parser->spellings, text);

	if (unlikely(spelling == nullptr)) {
		spelling = table_get(&stack_parser->spellings, text);
		spelling->may_go_on = !stack_parser->has_escapes && frame_may_go_on(text);
	}
	return spelling;
}

/*
 * Take the frame that starts at an offset. This sets the step's end, and raises what it has seen.
 */
static uint32_t
take_frame(struct stack_parser *stack_parser, struct text stack, size_t start, struct step *step)
{
	const struct text rest = text_after(stack, start);
	const char *const semicolon = memchr(rest.bytes, ';', rest.length);
	struct text text = { rest.bytes,
		semicolon != nullptr ? (size_t)(semicolon - rest.bytes) : rest.length };
	struct spelling *spelling = look_up(stack_parser, text);
	size_t seen = text.length;

	if (unlikely(spelling->may_go_on)) {
		text.length = frame_length(rest, &seen);
		spelling = look_up(stack_parser, text);
	}
	if (unlikely(!spelling->is_decoded)) {
		spelling->frame = decode_frame(stack_parser, text);
		spelling->is_decoded = true;
	}
	step->end = (uint32_t)(start + text.length);
	step->seen = (uint32_t)max_u64(step->seen, start + seen);
	return spelling->frame;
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

	while (depth > 0 && stack_parser->steps[depth - 1].seen >= shared)
		depth--;
	return depth;
}

uint32_t
stack_parser_read(struct stack_parser *stack_parser, struct text stack)
{
	size_t depth = shared_depth(stack_parser, stack);
	struct step step = depth > 0 ? stack_parser->steps[depth - 1] :
				       (struct step){ .call = CALL_ROOT };
	size_t start = depth > 0 ? step.end + 1 : 0;

	stack_parser->last_stack.length = start;
	buffer_add(&stack_parser->last_stack, text_after(stack, start));
	for (; start <= stack.length; start = step.end + 1) {
		const uint32_t frame = take_frame(stack_parser, stack, start, &step);

		step.call = stack_push(&stack_parser->profile->tree.stacks, step.call, frame);
		if (unlikely(depth == stack_parser->step_capacity))
			stack_parser->steps = grow(stack_parser->steps,
				&stack_parser->step_capacity, depth + 1, sizeof(struct step));
		stack_parser->steps[depth++] = step;
	}
	stack_parser->depth = depth;
	return step.call;
}
