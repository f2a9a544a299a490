#include "annotate.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "frames.h"
#include "tsv/filter/suffixes.h"

/* A longer line is not read as one frame. */
constexpr size_t FRAME_LIMIT = 4096;

struct annotator {

	struct text lines;
	size_t copied; /* where the last number that was handed out ends */

	struct text line; /* that holds the last number */
	bool is_frame;
	struct sym_reference frame;
	uint32_t ends[FILTER_ROWS];
	struct filter_rows *batch;
};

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

/* Move on to the line that holds an offset. */
static void
find_line(struct annotator *annotator, size_t offset)
{
	const struct text text = annotator->lines;

	if (annotator->line.bytes != nullptr &&
		text.bytes + offset < annotator->line.bytes + annotator->line.length)
		return;

	struct text rest = text_after(
		text, offset - text_after_last((struct text){ text.bytes, offset }, '\n').length);

	(void)text_split(&rest, '\n', &annotator->line);
	annotator->is_frame = may_be_frame(annotator->line);
	annotator->frame = annotator->is_frame && annotator->line.length <= FRAME_LIMIT ?
		frame_of_line(annotator->line) :
		(struct sym_reference){};
}

/* Returns false if the number from start to end is no place in a program. */
static bool
read_reference(
	struct annotator *annotator, size_t start, size_t end, struct sym_reference *reference)
{
	find_line(annotator, start);
	*reference = annotator->frame;
	if (!annotator->is_frame)
		return true;

	/* In a very long line, only what is near the number counts. */
	const size_t line_start = (size_t)(annotator->line.bytes - annotator->lines.bytes);
	const size_t from = (size_t)max_u64(line_start, start - min_u64(start, FRAME_LIMIT));
	const size_t to = (size_t)min_u64(line_start + annotator->line.length, end + FRAME_LIMIT);

	return frame_read_number(reference,
		(struct text){ annotator->lines.bytes + from, to - from }, start - from,
		end - from);
}

/* Fill the batch from the lines at hand. Returns false if they have no more numbers. */
static bool
find_mentions(struct annotator *annotator, struct sym_reference references[])
{
	const struct text text = annotator->lines;
	struct filter_rows *const batch = annotator->batch;

	batch->count = 0;

	for (size_t start = annotator->copied, end;
		start < text.length && batch->count < FILTER_ROWS;
		start = (size_t)max_u64(end, start + 1)) {
		const size_t row = batch->count;

		end = is_in_word(text.bytes[start]) ? end_of_word(text, start) : start;
		if (!parse_mention(
			    (struct text){ text.bytes + start, end - start }, &batch->keys[0][row]))
			continue;
		if (!read_reference(annotator, start, end, &references[row]))
			continue;
		references[row].number = batch->keys[0][row];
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
annotate(const struct filter_plan *plan, const struct row_format *format,
	struct sym_reference references[FILTER_ROWS], struct report *report)
{
	struct reader *const reader = reader_open("-", format->sink, report);

	if (reader == nullptr)
		return;

	struct suffixes *const suffixes = suffixes_open(plan, format);

	for (struct text lines; (lines = reader_read_text(reader)).length > 0;
		sink_poll(format->sink)) {
		struct annotator annotator = { .lines = lines, .batch = &suffixes->batch };

		while (find_mentions(&annotator, references))
			suffixes_print(suffixes, make_note);
		buffer_add(&format->sink->buffer, text_after(lines, annotator.copied));
	}
	suffixes_close(suffixes);
	reader_close(reader, "");
}
