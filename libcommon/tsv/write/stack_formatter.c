#include "tsv/write/stack_formatter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"
#include "tsv/escape.h"

/* Where a frame's escaped name and its semicolon are. */
struct formatted_frame {
	size_t offset;
	size_t length;
};

struct stack_formatter {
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

struct stack_formatter *
stack_formatter_open(const struct stack_tree *tree, frame_namer *name, const void *source)
{
	struct stack_formatter *const formatter = allocate(1, sizeof(*formatter));

	*formatter = (struct stack_formatter){ .tree = tree, .name = name, .source = source };
	table_init(&formatter->frames, sizeof(struct formatted_frame));
	return formatter;
}

void
stack_formatter_close(struct stack_formatter *formatter)
{
	if (formatter == nullptr)
		return;
	table_free(&formatter->frames);
	buffer_free(&formatter->frame_texts);
	buffer_free(&formatter->text);
	free(formatter->path.stacks);
	free(formatter->text_lengths);
	free(formatter);
}

void
stack_formatter_restart(struct stack_formatter *formatter)
{
	formatter->path.depth = 0;
}

static struct formatted_frame
format_frame(struct stack_formatter *formatter, uint32_t frame)
{
	struct buffer *const texts = &formatter->frame_texts;
	const uint64_t number = frame;
	const struct text key = table_number_key(&number);
	const uint32_t known = table_find(&formatter->frames, key, table_hash(key));
	struct formatted_frame *const formatted = table_value(&formatter->frames,
		likely(known != 0) ? known : table_intern(&formatter->frames, key));

	if (unlikely(known == 0)) {
		const struct text name = formatter->name(formatter->source, frame);

		formatted->offset = texts->length;
		if (name.bytes != nullptr)
			escape_field(texts, name, ';');
		else
			buffer_add_byte(texts, '?');
		buffer_add_byte(texts, ';');
		formatted->length = texts->length - formatted->offset;
	}
	return *formatted;
}

struct text
stack_format(struct stack_formatter *formatter, uint32_t stack)
{
	struct buffer *const text = &formatter->text;
	struct stack_path *const path = &formatter->path;
	const size_t common = stack_path_move(path, formatter->tree, stack);

	formatter->text_lengths = grow(
		formatter->text_lengths, &formatter->length_capacity, path->depth, sizeof(size_t));
	text->length = common > 0 ? formatter->text_lengths[common - 1] : 0;
	for (size_t i = common; i < path->depth; i++) {
		const struct formatted_frame frame = format_frame(
			formatter, stack_top(formatter->tree, path->stacks[i]));

		buffer_commit(text,
			copy_short(buffer_reserve(text, frame.length),
				formatter->frame_texts.bytes + frame.offset, frame.length, SLACK));
		formatter->text_lengths[i] = text->length;
	}
	return (struct text){ text->bytes, text->length - 1 };
}
