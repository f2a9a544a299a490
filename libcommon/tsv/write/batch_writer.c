/*
 * A row is printed in pieces. Neighbouring columns that follow from the item are one piece, copied
 * from a row cache, and so are those that follow from the scope. A series is a piece too: its last
 * three digits come from a table, and the others are kept from the row before.
 *
 * The inner loop only copies. It stops at a row for which some piece is not ready.
 */
#include "tsv/write/batch_writer.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/memory.h"
#include "tsv/write/row_cache.h"

constexpr size_t LOW_LIMIT = 1000;
constexpr size_t HIGH_SIZE = 16;   /* digits */
constexpr size_t SHARED_SIZE = 16; /* longer pieces than these are slower to copy */
constexpr size_t ITEM_SIZE = 32;
constexpr int ROWS_AT_ONCE = 256;

/* A layout's pattern is a string of these. */
enum piece_kind { PIECE_NUMBER = 'n', PIECE_ADDRESS = 'a', PIECE_SHARED = 's', PIECE_ITEM = 'i' };

/* Up to three digits and a tab. */
struct low_digits {
	char text[4];
	uint32_t length;
};

struct piece {
	const struct column_def *columns;
	size_t column_count;

	struct row_cache row_cache; /* of an item piece */
	struct buffer shared;       /* the text of a shared piece */

	const uint64_t *numbers;
	unsigned address_digits;
	uint64_t base; /* the multiple of LOW_LIMIT that high_digits stands for */
	const struct low_digits *low_digits;
	size_t high_length;
	char high_digits[HIGH_SIZE + 8];
};

struct batch_writer {
	const struct row_format *format;
	struct buffer scratch;
	size_t longest_piece;
	size_t piece_count;
	char pattern[COLUMNS_LIMIT + 1];
	struct piece pieces[COLUMNS_LIMIT];
	struct low_digits bare[LOW_LIMIT];
	struct low_digits padded[LOW_LIMIT];
};

static void
fill_low_digits(struct batch_writer *writer)
{
	for (uint32_t i = 0; i < LOW_LIMIT; i++) {
		const char text[] = { (char)('0' + i / 100), (char)('0' + i / 10 % 10),
			(char)('0' + i % 10), '\t' };
		const uint32_t zeros = (uint32_t)(i < 100) + (uint32_t)(i < 10);

		writer->padded[i].length = sizeof(text);
		memcpy(writer->padded[i].text, text, sizeof(text));
		writer->bare[i].length = (uint32_t)sizeof(text) - zeros;
		memcpy(writer->bare[i].text, text + zeros, sizeof(text) - zeros);
	}
}

static bool
is_series(char kind)
{
	return kind == PIECE_NUMBER || kind == PIECE_ADDRESS;
}

static enum piece_kind
kind_of(const struct column_def *def)
{
	if (column_is_series(def))
		return def->type == MEMBER_ADDRESSES ? PIECE_ADDRESS : PIECE_NUMBER;
	return def->varies == PER_SCOPE ? PIECE_SHARED : PIECE_ITEM;
}

struct batch_writer *
batch_writer_open(const struct row_format *format)
{
	struct batch_writer *const writer = allocate(1, sizeof(*writer));
	const struct column_def *const columns = format->layout->columns;

	writer->format = format;
	writer->longest_piece = DIGITS_LIMIT + 1;
	fill_low_digits(writer);
	for (size_t i = 0; i < format->layout->count; i++) {
		const enum piece_kind kind = kind_of(&columns[i]);

		if (i == 0 || is_series((char)kind) || kind != kind_of(&columns[i - 1])) {
			struct piece *const piece = &writer->pieces[writer->piece_count];

			writer->pattern[writer->piece_count++] = (char)kind;
			piece->columns = &columns[i];
			piece->address_digits = format->address_digits;
			piece->low_digits = writer->bare;
			if (kind == PIECE_ITEM)
				row_cache_init(&piece->row_cache, false);
		}
		writer->pieces[writer->piece_count - 1].column_count++;
	}
	return writer;
}

void
batch_writer_close(struct batch_writer *writer)
{
	if (writer == nullptr)
		return;
	for (size_t i = 0; i < writer->piece_count; i++) {
		row_cache_free(&writer->pieces[i].row_cache);
		buffer_free(&writer->pieces[i].shared);
	}
	buffer_free(&writer->scratch);
	free(writer);
}

static struct text
format_piece(struct batch_writer *writer, const struct piece *piece, const struct batch *batch,
	size_t index, struct buffer *text)
{
	text->length = 0;
	columns_add(text, piece->columns, piece->column_count, batch->record, index,
		writer->format->address_digits);
	writer->longest_piece = (size_t)max_u64(writer->longest_piece, text->length);
	return buffer_text(text);
}

static void
rebase(const struct batch_writer *writer, struct piece *piece, uint64_t number)
{
	const uint64_t high = number / LOW_LIMIT;
	const char *const end = put_decimal(piece->high_digits, high);

	piece->base = high * LOW_LIMIT;
	piece->low_digits = high > 0 ? writer->padded : writer->bare;
	piece->high_length = high > 0 ? (size_t)(end - piece->high_digits) : 0;
}

static void
make_ready(struct batch_writer *writer, const struct batch *batch, size_t index)
{
	const struct cache_key key = { batch->variant, batch->items[index] };

	for (size_t i = 0; i < writer->piece_count; i++) {
		struct piece *const piece = &writer->pieces[i];

		if (writer->pattern[i] == PIECE_NUMBER &&
			piece->numbers[index] - piece->base >= LOW_LIMIT)
			rebase(writer, piece, piece->numbers[index]);
		if (writer->pattern[i] == PIECE_ITEM &&
			row_cache_find(&piece->row_cache, key)->length == 0)
			row_cache_add(&piece->row_cache, key,
				format_piece(writer, piece, batch, index, &writer->scratch),
				nullptr);
	}
}

static ALWAYS_INLINE char *
put_number(char *restrict to, const struct piece *piece, uint64_t number)
{
	const uint64_t low = number - piece->base;

	if (likely(low < LOW_LIMIT)) {
		memcpy(to, piece->high_digits, HIGH_SIZE);
		to += piece->high_length;
		memcpy(to, piece->low_digits[low].text, sizeof(piece->low_digits->text));
		return to + piece->low_digits[low].length;
	}
	/* A series that rises slowly is worth a new base. One that jumps would need one for each
	 * row. */
	if (low < 2 * (uint64_t)LOW_LIMIT && piece->base > 0)
		return nullptr;
	to = put_decimal(to, number);
	*to = '\t';
	return to + 1;
}

/* Returns NULL if the piece is not ready. */
static ALWAYS_INLINE char *
put_piece(char *to, const struct piece *piece, char kind, size_t index, struct cache_key key)
{
	if (kind == PIECE_NUMBER)
		return put_number(to, piece, piece->numbers[index]);
	if (kind == PIECE_SHARED)
		return copy_short(to, piece->shared.bytes, piece->shared.length, SHARED_SIZE);
	if (kind == PIECE_ADDRESS) {
		to = put_address(to, piece->numbers[index], piece->address_digits);
		*to = '\t';
		return to + 1;
	}

	const struct text text = row_cache_text(
		&piece->row_cache, row_cache_find(&piece->row_cache, key));

	return likely(text.length > 0) ? copy_short(to, text.bytes, text.length, ITEM_SIZE) :
					 nullptr;
}

/* Print rows until one is not ready. Returns its index. */
static ALWAYS_INLINE size_t
print_ready_rows(const struct batch_writer *writer, const struct batch *batch, size_t index,
	const char *pattern, size_t piece_count)
{
	struct buffer *const buffer = &writer->format->sink->buffer;
	const size_t stop = (size_t)min_u64(index + ROWS_AT_ONCE, batch->count);
	const uint32_t *const items = batch->items;
	const uint32_t variant = batch->variant;
	char *row = buffer_reserve(buffer, ROWS_AT_ONCE * piece_count * writer->longest_piece);

	for (; index < stop; index++) {
		const struct cache_key key = { variant, items[index] };
		char *to = row;

#pragma GCC unroll 5
		for (size_t i = 0; i < piece_count; i++) {
			to = put_piece(to, &writer->pieces[i], pattern[i], index, key);
			if (to == nullptr)
				goto not_ready;
		}
		to[-1] = '\n';
		row = to;
	}
not_ready:
	buffer_commit(buffer, row);
	return index;
}

/* Time, thread, item and cycles, and those with disassembly, get their own copies of the loop. */
static size_t
print_some_rows(const struct batch_writer *writer, const struct batch *batch, size_t index)
{
	if (strcmp(writer->pattern, "nsin") == 0)
		return print_ready_rows(writer, batch, index, "nsin", 4);
	if (strcmp(writer->pattern, "nsini") == 0)
		return print_ready_rows(writer, batch, index, "nsini", 5);
	return print_ready_rows(writer, batch, index, writer->pattern, writer->piece_count);
}

void
batch_writer_print(struct batch_writer *writer, const struct batch *batch)
{
	for (size_t i = 0; i < writer->piece_count; i++) {
		struct piece *const piece = &writer->pieces[i];

		if (is_series(writer->pattern[i]))
			piece->numbers = column_series(piece->columns, batch->record);
		if (writer->pattern[i] == PIECE_SHARED)
			(void)format_piece(writer, piece, batch, 0, &piece->shared);
	}
	for (size_t index = 0; index < batch->count; sink_poll(writer->format->sink)) {
		make_ready(writer, batch, index);
		index = print_some_rows(writer, batch, index);
	}
}
