#include "annotate.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"

struct annotator {
	struct tool *tool;
	struct reader *reader;
	struct text lines;
	size_t copied;   /* where the last number that was handed out ends */
	bool was_offset; /* of that number */
	uint32_t ends[FILTER_ROWS];
	struct suffixes suffixes;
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

/* The name in what stands before a number: "app.exe+", "app.exe + ", or glibc's "./app(+". */
static struct text
find_base(struct text before)
{
	if (text_ends(before, " + "))
		before.length -= strlen(" + ");
	else if (text_ends(before, "+"))
		before.length -= text_ends(before, "(+") ? 2 : 1;
	else
		return (struct text){};

	size_t start = before.length;

	while (start > 0 &&
		(is_in_word(before.bytes[start - 1]) ||
			text_has(text_of(".-+"), before.bytes[start - 1])))
		start--;
	return text_after(before, start);
}

struct annotator *
annotator_open(struct tool *tool, const struct filter_plan *plan)
{
	struct annotator *const annotator = allocate(1, sizeof(*annotator));

	tool_refuse_terminal(tool);
	annotator->tool = tool;
	annotator->lines = text_of("");
	annotator->reader = tool_require(tool, reader_open("-", &tool->sink, &tool->report));
	suffixes_init(&annotator->suffixes, plan->series, plan->address_digits, plan->has_few_keys);
	return annotator;
}

void
annotator_close(struct annotator *annotator)
{
	reader_close(annotator->reader, "");
	suffixes_free(&annotator->suffixes);
	free(annotator);
}

/* Fill the batch from the lines at hand. */
static void
find_mentions(struct annotator *annotator, struct text *base)
{
	const struct text text = annotator->lines;
	struct filter_rows *const batch = &annotator->suffixes.batch;

	for (size_t start = annotator->copied, end;
		start < text.length && batch->count < FILTER_ROWS && base->bytes == nullptr;
		start = (size_t)max_u64(end, start + 1)) {
		const size_t row = batch->count;

		end = is_in_word(text.bytes[start]) ? end_of_word(text, start) : start;
		if (!parse_mention(
			    (struct text){ text.bytes + start, end - start }, &batch->keys[0][row]))
			continue;
		/* The kernel writes "function+0x1a/0x40", where the second number is a size. */
		if (annotator->was_offset && start == annotator->copied + 1 &&
			text.bytes[annotator->copied] == '/')
			continue;

		const struct text name = find_base((struct text){ text.bytes, start });

		if (name.bytes != nullptr && row > 0)
			return;
		*base = name;
		annotator->was_offset = name.bytes != nullptr;
		annotator->ends[row] = (uint32_t)(end - annotator->copied);
		annotator->suffixes.rows[batch->count++] = (struct row){ .text = text.bytes +
				annotator->copied,
			.ends = &annotator->ends[row],
			.field_count = 1 };
		annotator->copied = end;
	}
}

struct filter_rows *
annotator_read(struct annotator *annotator, struct text *base)
{
	struct sink *const sink = &annotator->tool->sink;
	struct filter_rows *const batch = &annotator->suffixes.batch;

	batch->count = annotator->suffixes.printed = 0;
	*base = (struct text){};
	for (find_mentions(annotator, base); batch->count == 0; find_mentions(annotator, base)) {
		buffer_add(&sink->buffer, text_after(annotator->lines, annotator->copied));
		sink_poll(sink);
		annotator->lines = reader_read_text(annotator->reader);
		annotator->copied = 0;
		annotator->was_offset = false;
		if (annotator->lines.length == 0)
			return nullptr;
	}
	return batch;
}

bool
annotator_next_miss(struct annotator *annotator, size_t *index)
{
	const bool is_open = suffixes_print(&annotator->suffixes, &annotator->tool->sink.buffer);

	*index = annotator->suffixes.printed;
	return is_open;
}

void
annotator_append(struct annotator *annotator, field_getter *field, const void *record)
{
	const struct layout *const layout = &annotator->tool->layout;
	struct buffer *const note = &annotator->suffixes.draft;
	enum column last = COL_NONE;

	for (size_t i = 0; i < layout->count; i++) {
		const enum column column = layout->columns[i];
		const struct value value = field(record, column);

		if (value.kind == VALUE_NONE || value.kind == VALUE_UNKNOWN)
			continue;
		if (last == COL_SYMBOL && column == COL_OFFSET)
			buffer_add_byte(note, '+');
		else if (last == COL_FILE && column == COL_LINE)
			buffer_add_byte(note, ':');
		else
			buffer_add(note, text_of(last == COL_NONE ? " <" : " "));
		suffixes_add_value(&annotator->suffixes, column, value);
		last = column;
	}
	if (last != COL_NONE)
		buffer_add_byte(note, '>');
	suffixes_keep(&annotator->suffixes, nullptr);
}
