#include "annotate.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tsv/filter/suffixes.h"

struct annotator {

	struct text lines;
	size_t copied;   /* where the last number that was handed out ends */
	bool was_offset; /* of that number */
	uint32_t ends[FILTER_ROWS];
	struct filter_rows *batch;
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

/* Fill the batch from the lines at hand. Returns false if they have no more numbers. */
static bool
find_mentions(struct annotator *annotator, struct text *base)
{
	const struct text text = annotator->lines;
	struct filter_rows *const batch = annotator->batch;

	batch->count = 0;
	*base = (struct text){};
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
			break;
		*base = name;
		annotator->was_offset = name.bytes != nullptr;
		annotator->ends[row] = (uint32_t)(end - annotator->copied);
		batch->rows[batch->count++] = (struct row){ .text = text.bytes + annotator->copied,
			.ends = &annotator->ends[row],
			.field_count = 1 };
		annotator->copied = end;
	}
	return batch->count > 0;
}

static void
make_note(struct suffixes *suffixes, size_t index)
{
	const struct layout *const layout = suffixes->format->layout;
	struct buffer *const note = &suffixes->draft.bytes;
	enum column last = COL_NONE;

	for (size_t i = 0; i < layout->count; i++) {
		const enum column column = layout->columns[i].column;
		const struct value value = column_value(
			&layout->columns[i], suffixes->plan->record, index);

		if (value.kind == VALUE_NONE || value.kind == VALUE_UNKNOWN)
			continue;
		if (last == COL_SYMBOL && column == COL_OFFSET)
			buffer_add_byte(note, '+');
		else if (last == COL_FILE && column == COL_LINE)
			buffer_add_byte(note, ':');
		else
			buffer_add(note, text_of(last == COL_NONE ? " <" : " "));
		suffixes_add_column(suffixes, i, index);
		last = column;
	}
	if (last != COL_NONE)
		buffer_add_byte(note, '>');
}

void
annotate(const struct filter_plan *plan, const struct row_format *format, struct text *base,
	struct report *report)
{
	struct reader *const reader = reader_open("-", format->sink, report);

	if (reader == nullptr)
		return;

	struct suffixes *const suffixes = suffixes_open(plan, format);

	for (struct text lines; (lines = reader_read_text(reader)).length > 0;
		sink_poll(format->sink)) {
		struct annotator annotator = { .lines = lines, .batch = &suffixes->batch };

		while (find_mentions(&annotator, base))
			suffixes_print(suffixes, make_note);
		buffer_add(&format->sink->buffer, text_after(lines, annotator.copied));
	}
	suffixes_close(suffixes);
	reader_close(reader, "");
}
