#include "tsv/write/stack_formatter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"
#include "tsv/escape.h"

/* Where a frame's escaped name and its semicolon are. */
struct spelled_frame {
	size_t offset;
	size_t length;
};

struct stack_speller {
	const struct stack_tree *tree;
	frame_namer *name;
	const void *source;

	struct table frames; /* by number */
	struct buffer frame_texts;

	struct buffer text;
	struct stack_path path;
	size_t *text_lengths; /* through each of its frames */
	size_t length_capacity;
};

struct stack_speller *
stack_speller_open(const struct stack_tree *tree, frame_namer *name, const void *source)
{
	struct stack_speller *const speller = allocate(1, sizeof(*speller));

	*speller = (struct stack_speller){ .tree = tree, .name = name, .source = source };
	table_init(&speller->frames, sizeof(struct spelled_frame));
	return speller;
}

void
stack_speller_close(struct stack_speller *speller)
{
	if (speller == nullptr)
		return;
	table_free(&speller->frames);
	buffer_free(&speller->frame_texts);
	buffer_free(&speller->text);
	free(speller->path.stacks);
	free(speller->text_lengths);
	free(speller);
}

void
stack_speller_restart(struct stack_speller *speller)
{
	speller->path.depth = 0;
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
		if (name.bytes != nullptr)
			escape_field(texts, name, ';');
		else
			buffer_add_byte(texts, '?');
		buffer_add_byte(texts, ';');
		spelled->length = texts->length - spelled->offset;
	}
	return *spelled;
}

struct text
stack_spell(struct stack_speller *speller, uint32_t stack)
{
	struct buffer *const text = &speller->text;
	struct stack_path *const path = &speller->path;
	const size_t common = stack_path_move(path, speller->tree, stack);

	speller->text_lengths = grow(
		speller->text_lengths, &speller->length_capacity, path->depth, sizeof(size_t));
	text->length = common > 0 ? speller->text_lengths[common - 1] : 0;
	for (size_t i = common; i < path->depth; i++) {
		const struct spelled_frame frame = spell_frame(
			speller, stack_top(speller->tree, path->stacks[i]));

		buffer_commit(text,
			copy_short(buffer_reserve(text, frame.length),
				speller->frame_texts.bytes + frame.offset, frame.length, SLACK));
		speller->text_lengths[i] = text->length;
	}
	return (struct text){ text->bytes, text->length - 1 };
}
