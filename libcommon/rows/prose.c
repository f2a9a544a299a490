#include "rows/prose.h"

#include <ctype.h>

#include "rows/reader.h"

struct annotator {
	struct tool *tool;
	mention_resolver *resolve;
	void *argument;
	field_getter *field;
	unsigned address_digits;
};

static bool
is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

/* Without 0x, only a number of a machine word's full width is taken for an address. */
static bool
parse_mention(struct text word, uint64_t *number)
{
	const bool is_full_width = word.length == 8 || word.length == 16 ||
		(word.length == 17 && word.bytes[8] == '`');

	return (has_hex_prefix(word) || is_full_width) && parse_address(word, number);
}

/* The end of the word that starts at an offset. WinDbg's backtick joins two halves of a number. */
static size_t
end_of_word(struct text text, size_t start)
{
	size_t end = start;

	while (end < text.length && is_in_word(text.bytes[end]))
		end++;
	if (end + 8 < text.length && text.bytes[end] == '`' &&
		isxdigit((unsigned char)text.bytes[end + 1]))
		for (end++; end < text.length && is_in_word(text.bytes[end]);)
			end++;
	return end;
}

/* Read what stands before a number: "app.exe+", "app.exe + ", or glibc's "./app(+". */
static void
find_base(struct text before, struct mention *mention)
{
	if (text_ends(before, " + "))
		before.length -= strlen(" + ");
	else if (text_ends(before, "+"))
		before.length -= text_ends(before, "(+") ? 2 : 1;
	else
		return;

	size_t start = before.length;

	while (start > 0 &&
		(is_in_word(before.bytes[start - 1]) ||
			text_has(text_of(".-+"), before.bytes[start - 1])))
		start--;
	mention->is_offset = true;
	mention->base = text_after(before, start);
}

static void
add_note(const struct annotator *annotator, const void *record)
{
	const struct layout *const layout = &annotator->tool->layout;
	struct buffer *const buffer = &annotator->tool->sink.buffer;
	enum column last = COL_NONE;

	for (size_t i = 0; i < layout->count; i++) {
		const enum column column = layout->columns[i];
		const struct value value = annotator->field(record, column);

		if (value.kind == VALUE_NONE || value.kind == VALUE_UNKNOWN)
			continue;
		if (last == COL_SYMBOL && column == COL_OFFSET)
			buffer_add_byte(buffer, '+');
		else if (last == COL_FILE && column == COL_LINE)
			buffer_add_byte(buffer, ':');
		else
			buffer_add(buffer, text_of(last == COL_NONE ? " <" : " "));
		value_add(buffer, value, annotator->address_digits);
		buffer->length--;
		last = column;
	}
	if (last != COL_NONE)
		buffer_add_byte(buffer, '>');
}

static void
annotate(const struct annotator *annotator, struct text text)
{
	struct sink *const sink = &annotator->tool->sink;
	size_t copied = 0;
	size_t offset_end = SIZE_MAX;

	for (size_t start = 0, end; start < text.length; start = (size_t)max_u64(end, start + 1)) {
		struct mention mention = { 0 };

		end = is_in_word(text.bytes[start]) ? end_of_word(text, start) : start;

		const struct text word = { text.bytes + start, end - start };

		if (!parse_mention(word, &mention.number))
			continue;
		/* The kernel writes "function+0x1a/0x40", where the second number is a size. */
		if (start > 0 && start - 1 == offset_end && text.bytes[offset_end] == '/')
			continue;
		find_base((struct text){ text.bytes, start }, &mention);
		offset_end = mention.is_offset ? end : SIZE_MAX;

		const void *const record = annotator->resolve(annotator->argument, &mention);

		buffer_add(&sink->buffer, (struct text){ text.bytes + copied, end - copied });
		add_note(annotator, record);
		copied = end;
	}
	buffer_add(&sink->buffer, text_after(text, copied));
	sink_poll(sink);
}

void
prose_annotate(struct tool *tool, mention_resolver *resolve, void *argument, field_getter *field,
	unsigned address_digits)
{
	const struct annotator annotator = { tool, resolve, argument, field, address_digits };

	tool_refuse_terminal(tool);

	struct reader *const reader = tool_require(
		tool, reader_open("-", &tool->sink, &tool->report));

	for (struct text lines; (lines = reader_read_text(reader)).length > 0;)
		annotate(&annotator, lines);
	reader_close(reader, "");
}
