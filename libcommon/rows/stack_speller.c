#include "rows/stack_speller.h"

#include <stdlib.h>

#include "base/memory.h"
#include "rows/escape.h"

/* Where a frame's escaped name and its semicolon are. */
struct spelled_frame {
	size_t offset;
	size_t length;
};

/* One of the stacks that the text begins with. */
struct level {
	uint32_t stack;
	size_t text_length;
};

struct stack_speller {
	const struct stack_tree *tree;
	frame_namer *name;
	const void *source;

	struct table frames; /* by number */
	struct buffer frame_texts;

	struct buffer text;
	struct level *levels; /* from the empty stack up */
	size_t depth, level_capacity;
	uint32_t *climb; /* the stacks above the common part, from the top down */
	size_t climb_capacity;
};

struct stack_speller *
stack_speller_open(const struct stack_tree *tree, frame_namer *name, const void *source)
{
	struct stack_speller *const speller = allocate(1, sizeof(*speller));

	*speller = (struct stack_speller){ .tree = tree, .name = name, .source = source };
	table_init(&speller->frames, sizeof(struct spelled_frame));
	speller->levels = grow(NULL, &speller->level_capacity, 1, sizeof(struct level));
	speller->levels[0] = (struct level){ STACK_EMPTY, 0 };
	return speller;
}

void
stack_speller_close(struct stack_speller *speller)
{
	if (speller == NULL)
		return;
	table_free(&speller->frames);
	buffer_free(&speller->frame_texts);
	buffer_free(&speller->text);
	free(speller->levels);
	free(speller->climb);
	free(speller);
}

void
stack_speller_restart(struct stack_speller *speller)
{
	speller->depth = 0;
}

static struct spelled_frame
spell_frame(struct stack_speller *speller, uint32_t frame)
{
	struct buffer *const texts = &speller->frame_texts;
	const uint64_t number = frame;
	const struct text key = table_number_key(&number);
	const uint32_t known = table_find(&speller->frames, key, table_hash(key));
	struct spelled_frame *const spelled = table_value(
		&speller->frames, likely(known != 0) ? known : table_intern(&speller->frames, key));

	if (unlikely(known == 0)) {
		const struct text name = speller->name(speller->source, frame);

		spelled->offset = texts->length;
		if (name.bytes != NULL)
			escape_field(texts, name, ';');
		else
			buffer_add_byte(texts, '?');
		buffer_add_byte(texts, ';');
		spelled->length = texts->length - spelled->offset;
	}
	return *spelled;
}

/* Drop the levels that a stack does not share. Returns how many of its own are left in climb. */
static size_t
descend_to_common_part(struct stack_speller *speller, uint32_t stack)
{
	size_t count = 0;

	/* Ids grow with depth, so the greater of two cannot be the common part. */
	while (stack != speller->levels[speller->depth].stack) {
		if (stack < speller->levels[speller->depth].stack) {
			speller->depth--;
			continue;
		}
		if (unlikely(count == speller->climb_capacity))
			speller->climb = grow(speller->climb, &speller->climb_capacity, count + 1,
				sizeof(*speller->climb));
		speller->climb[count++] = stack;
		stack = stack_parent(speller->tree, stack);
	}
	return count;
}

struct text
stack_spell(struct stack_speller *speller, uint32_t stack)
{
	struct buffer *const text = &speller->text;
	size_t count = descend_to_common_part(speller, stack);

	speller->levels = grow(speller->levels, &speller->level_capacity,
		speller->depth + count + 1, sizeof(struct level));
	text->length = speller->levels[speller->depth].text_length;
	while (count-- > 0) {
		const uint32_t next = speller->climb[count];
		const struct spelled_frame frame = spell_frame(
			speller, stack_top(speller->tree, next));

		buffer_commit(text,
			copy_short(buffer_reserve(text, frame.length),
				speller->frame_texts.bytes + frame.offset, frame.length, SLACK));
		speller->levels[++speller->depth] = (struct level){ next, text->length };
	}
	return (struct text){ text->bytes, text->length - 1 };
}
