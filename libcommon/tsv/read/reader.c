#include "tsv/read/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/table.h"
#include "io/cursor.h"
#include "magic/magic.h"
#include "tsv/read/split_simd.h"

/* Text and index together stay in the first-level cache. */
constexpr size_t BLOCK_SIZE = 16 << 10;
constexpr int LINE_LIMIT_MIB = 64;
constexpr size_t QUOTE_LIMIT = 60;

struct reader {
	/* The block of whole lines that is being read. */
	const char *text;
	uint32_t *field_ends; /* from index -1, which stands for the newline before the block */
	uint32_t *row_ends;   /* the same */
	size_t row_count;
	size_t next_row;
	uint64_t lines_before;

	uint32_t needs_care[256]; /* by a line's first byte: the length_bit of its first field */
	struct table suspects;
	row_judge *judge;
	void *judge_argument;
	bool is_at_header;
	size_t width;

	struct cursor cursor;
	separator_finder *find_separators;
	size_t index_capacity;

	struct report *report;
	uint64_t bad_rows;
	struct buffer first_complaint;
};

struct reader *
reader_open(const char *path, struct sink *sink, struct report *report)
{
	struct cursor cursor;

	return cursor_open(&cursor, path, report) ? reader_adopt(&cursor, sink, report) : nullptr;
}

struct reader *
reader_adopt(const struct cursor *cursor, struct sink *sink, struct report *report)
{
	struct reader *const reader = allocate(1, sizeof(*reader));

	reader->cursor = *cursor;
	if (sink != nullptr)
		sink_flush_before_waiting(sink, cursor->input);
	else /* Nobody waits for an answer, so a title may as well come with the header under it. */
		(void)cursor_fill(&reader->cursor, BLOCK_SIZE);
	table_init(&reader->suspects, 0);
	reader->report = report;
	reader->find_separators = choose_separator_finder();
	for (const char *byte = " \t\r\n\xef"; *byte != '\0'; byte++)
		reader->needs_care[(uint8_t)*byte] = UINT32_MAX;
	return reader;
}

const char *
reader_name(const struct reader *reader)
{
	return input_name(reader->cursor.input);
}

static size_t
index_size(const struct reader *reader)
{
	return 2 * reader->index_capacity * sizeof(uint32_t);
}

static void
free_index(const struct reader *reader)
{
	if (reader->field_ends != nullptr)
		pages_free(reader->field_ends - 1, index_size(reader));
}

void
reader_close(struct reader *reader, const char *treatment)
{
	const struct cursor *const cursor = &reader->cursor;

	if (reader->bad_rows > 0 && treatment != nullptr)
		report_add(reader->report, STATUS_DAMAGED, "%s: %.*s; %" PRIu64 " row%s %s",
			reader_name(reader), TEXT_FORMAT(reader->first_complaint), reader->bad_rows,
			plural(reader->bad_rows), treatment);
	if (cursor->status == STATUS_FAILED)
		report_add(reader->report, cursor->status, "%s: %s", reader_name(reader),
			cursor->problem);
	else if (cursor_failed(cursor))
		report_add(reader->report, cursor->status, "%s: line %" PRIu64 ": %s",
			reader_name(reader), reader->lines_before + 1, cursor->problem);
	cursor_close(&reader->cursor);
	free_index(reader);
	table_free(&reader->suspects);
	buffer_free(&reader->first_complaint);
	free(reader);
}

/* Whether the input starts as no table of rows does. */
static bool
is_foreign(struct cursor *cursor, size_t length)
{
	const struct text start = { (const char *)cursor->at, length };
	struct text rest = start;
	struct text line;
	const char *kind = magic_if_binary(start);

	if (kind == nullptr && text_split(&rest, '\n', &line) && text_has(line, '\0'))
		kind = magic_advice(start, FILE_ROWS,
			"is binary data, not rows; qt-bb, qt-pid and qt-exc turn a trace into rows");
	if (kind != nullptr) {
		cursor_fail(cursor, "%s", kind);
		cursor->status = STATUS_FAILED;
	}
	return kind != nullptr;
}

/* Bring whole lines, or the last one, into memory. Returns their length; 0 if there are no more. */
static size_t
find_block(struct cursor *cursor)
{
	size_t searched = 0;

	while (cursor_fill(cursor, searched + 1) > searched) {
		const size_t length = (size_t)min_u64(cursor_left(cursor), searched + BLOCK_SIZE);
		const uint8_t *const newline = memrchr(
			cursor->at + searched, '\n', length - searched);

		if (newline != nullptr)
			return (size_t)(newline + 1 - cursor->at);
		searched = length;
		if (searched > (size_t)LINE_LIMIT_MIB << 20) {
			cursor_fail(cursor, "a line is longer than %d MiB", LINE_LIMIT_MIB);
			return 0;
		}
	}
	/* Where compressed data breaks off, what is left is a part of a row. */
	cursor_check_end(cursor);
	return cursor_failed(cursor) ? 0 : searched;
}

/* Take the CR out of each CRLF. Returns the new length. */
static size_t
drop_carriage_returns(char *text, size_t length)
{
	const char *const end = text + length;
	const char *found = memchr(text, '\r', length);
	char *to = text + (found != nullptr ? (size_t)(found - text) : length);

	while (found != nullptr) {
		const char *const from = found[1] == '\n' ? found + 1 : found;

		found = memchr(found + 1, '\r', (size_t)(end - found - 1));

		const size_t kept = (size_t)((found != nullptr ? found : end) - from);

		memmove(to, from, kept);
		to += kept;
	}
	return (size_t)(to - text);
}

static void
reserve_index(struct reader *reader, size_t length)
{
	if (1 + length + SEPARATORS_SPARE <= reader->index_capacity)
		return;
	free_index(reader);
	reader->index_capacity = 2 * (size_t)max_u64(length, BLOCK_SIZE);

	uint32_t *const both = pages_resize(nullptr, 0, index_size(reader));

	reader->field_ends = both + 1;
	reader->row_ends = reader->field_ends + reader->index_capacity;
	reader->field_ends[-1] = reader->row_ends[-1] = UINT32_MAX;
}

static struct text
take_block(struct cursor *cursor)
{
	const bool is_first = cursor->window_offset == 0 && cursor->at == cursor->window;
	const size_t length = cursor_failed(cursor) ? 0 : find_block(cursor);

	if (length == 0 || (is_first && is_foreign(cursor, length)))
		return text_of("");
	cursor->at += length;
	return (struct text){ (const char *)cursor->at - length, length };
}

struct text
reader_read_text(struct reader *reader)
{
	const struct text lines = take_block(&reader->cursor);
	struct text rest = lines;
	struct text line;

	while (text_split(&rest, '\n', &line))
		reader->lines_before += rest.bytes != nullptr;
	return lines;
}

static bool
next_block(struct reader *reader)
{
	const struct text lines = take_block(&reader->cursor);
	/* The cursor is done with these bytes, so they may be changed. */
	char *const text = (char *)lines.bytes;
	size_t length = lines.length;

	reader->lines_before += reader->row_count;
	reader->row_count = reader->next_row = 0;
	if (length == 0)
		return false;
	if (text[length - 1] != '\n')
		text[length++] = '\n';
	length = drop_carriage_returns(text, length);
	reserve_index(reader, length);
	reader->text = text;
	reader->row_count = reader->find_separators(
		text, length, reader->field_ends, reader->row_ends);
	return true;
}

static ALWAYS_INLINE uint32_t
length_bit(size_t length)
{
	return UINT32_C(1) << length % 32;
}

/* Trim a row's byte order mark, and tell what it is. */
static enum row_kind
vet(const struct reader *reader, struct row *row, bool asks_judge)
{
	const struct text line = text_skip_bom(row_text(row));

	row->start = (uint32_t)(line.bytes - row->text);
	if (text_trim(line).length == 0)
		return ROW_DROPPED;
	return asks_judge && table_look_up(&reader->suspects, row_field(row, 0)) != nullptr ?
		reader->judge(reader->judge_argument, row) :
		ROW_DATA;
}

static size_t
take_rows(struct reader *reader, struct row rows[], size_t limit, bool asks_judge)
{
	const char *const text = reader->text;
	const uint32_t *const field_ends = reader->field_ends;
	const uint32_t *row_end = reader->row_ends + reader->next_row;
	const size_t count = (size_t)min_u64(limit, reader->row_count - reader->next_row);
	uint64_t line = reader->lines_before + reader->next_row;
	struct row *row = rows;

	for (const uint32_t *const stop = row_end + count; row_end < stop; row_end++) {
		const uint32_t *const ends = &field_ends[row_end[-1] + 1];
		const uint32_t start = ends[-1] + 1;

		*row = (struct row){ text, ends, start, row_end[0] - row_end[-1], ++line };
		if (likely((reader->needs_care[(uint8_t)text[start]] &
				   length_bit(ends[0] - start)) == 0)) {
			row++;
			continue;
		}

		const enum row_kind kind = vet(reader, row, asks_judge);

		reader->is_at_header = kind == ROW_HEADER;
		if (reader->is_at_header)
			break;
		row += kind == ROW_DATA;
	}
	reader->next_row = (size_t)(row_end - reader->row_ends);
	return (size_t)(row - rows);
}

static size_t
read_rows(struct reader *reader, struct row rows[], size_t limit, bool asks_judge)
{
	size_t count = 0;

	while (count == 0 && !reader->is_at_header &&
		(reader->next_row < reader->row_count || next_block(reader)))
		count = take_rows(reader, rows, limit, asks_judge);
	for (struct row *row = rows; reader->width > 0 && row < rows + count; row++)
		while (row->field_count > reader->width &&
			text_trim(row_field(row, row->field_count - 1)).length == 0)
			row->field_count--;
	return count;
}

size_t
reader_read(struct reader *reader, struct row rows[], size_t limit)
{
	return read_rows(reader, rows, limit, true);
}

size_t
reader_peek(struct reader *reader, struct row rows[], size_t limit)
{
	reader->is_at_header = false;

	const size_t count = read_rows(reader, rows, limit, false);

	if (count > 0)
		reader->next_row = (size_t)(rows[0].line - 1 - reader->lines_before);
	return count;
}

void
reader_skip(struct reader *reader)
{
	reader->next_row++;
}

void
reader_set_judge(struct reader *reader, row_judge *judge, void *argument)
{
	reader->judge = judge;
	reader->judge_argument = argument;
}

void
reader_suspect(struct reader *reader, struct text first_field)
{
	(void)table_intern(&reader->suspects, first_field);
	if (first_field.length > 0)
		reader->needs_care[(uint8_t)first_field.bytes[0]] |= length_bit(first_field.length);
}

void
reader_set_width(struct reader *reader, size_t field_count)
{
	reader->width = field_count;
}

void
reader_complain(struct reader *reader, const struct row *row, size_t index, const char *expected)
{
	if (reader->bad_rows++ > 0)
		return;

	struct buffer *const complaint = &reader->first_complaint;
	struct text quote = index < row->field_count ? row_field(row, index) : row_text(row);

	quote.length = (size_t)min_u64(quote.length, QUOTE_LIMIT);
	buffer_printf(complaint, "line %" PRIu64 ": ", row->line);
	if (index < row->field_count)
		buffer_printf(complaint, "field %zu, \"%.*s\", is not %s", index + 1,
			TEXT_FORMAT(quote), expected);
	else
		buffer_printf(complaint, "too few fields in \"%.*s\"", TEXT_FORMAT(quote));
	if (row->field_count == 1)
		buffer_printf(complaint, " (fields are separated by tabs)");
}
