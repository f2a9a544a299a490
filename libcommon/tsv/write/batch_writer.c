/*
 * A row is printed in pieces. Neighbouring columns that follow from the item are one piece, copied
 * from a memo, and so are those that the batch shares. A series is a piece too: its last three
 * digits come from a table, and the others are kept from the row before.
 *
 * The inner loop only copies. It stops at a row for which some piece is not ready.
 */
#include "tsv/write/batch_writer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "tsv/digits.h"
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
	const enum column *columns;
	size_t column_count;

	struct memo memo;     /* of an item piece */
	struct buffer shared; /* the text of a shared piece */

	const uint64_t *numbers;
	unsigned address_digits;
	uint64_t base; /* the multiple of LOW_LIMIT that high_digits spells */
	const struct low_digits *low_digits;
	size_t high_length;
	char high_digits[HIGH_SIZE + 8];
};

struct stencil {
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
fill_low_digits(struct stencil *stencil)
{
	for (uint32_t i = 0; i < LOW_LIMIT; i++) {
		const char text[] = { (char)('0' + i / 100), (char)('0' + i / 10 % 10),
			(char)('0' + i % 10), '\t' };
		const uint32_t zeros = (uint32_t)(i < 100) + (uint32_t)(i < 10);

		stencil->padded[i].length = sizeof(text);
		memcpy(stencil->padded[i].text, text, sizeof(text));
		stencil->bare[i].length = (uint32_t)sizeof(text) - zeros;
		memcpy(stencil->bare[i].text, text + zeros, sizeof(text) - zeros);
	}
}

static bool
is_series(char kind)
{
	return kind == PIECE_NUMBER || kind == PIECE_ADDRESS;
}

static enum piece_kind
kind_of(const struct batch *batch, enum column column)
{
	if (batch_series_index(batch, column) < SERIES_LIMIT)
		return column == batch->address_series ? PIECE_ADDRESS : PIECE_NUMBER;
	return batch_shares(batch, column) ? PIECE_SHARED : PIECE_ITEM;
}

struct stencil *
stencil_open(const struct row_format *format, const struct batch *batch)
{
	struct stencil *const stencil = allocate(1, sizeof(*stencil));
	const enum column *const columns = format->layout->columns;

	stencil->format = format;
	stencil->longest_piece = DIGITS_LIMIT + 1;
	fill_low_digits(stencil);
	for (size_t i = 0; i < format->layout->count; i++) {
		const enum piece_kind kind = kind_of(batch, columns[i]);

		if (i == 0 || is_series((char)kind) || kind != kind_of(batch, columns[i - 1])) {
			struct piece *const piece = &stencil->pieces[stencil->piece_count];

			stencil->pattern[stencil->piece_count++] = (char)kind;
			piece->columns = &columns[i];
			piece->address_digits = format->address_digits;
			piece->low_digits = stencil->bare;
			if (kind == PIECE_ITEM)
				memo_init(&piece->memo, false);
		}
		stencil->pieces[stencil->piece_count - 1].column_count++;
	}
	return stencil;
}

void
stencil_close(struct stencil *stencil)
{
	if (stencil == nullptr)
		return;
	for (size_t i = 0; i < stencil->piece_count; i++) {
		memo_free(&stencil->pieces[i].memo);
		buffer_free(&stencil->pieces[i].shared);
	}
	buffer_free(&stencil->scratch);
	free(stencil);
}

static struct text
spell(struct stencil *stencil, const struct piece *piece, const struct batch *batch, size_t index,
	struct buffer *text)
{
	text->length = 0;
	value_add_fields(text, piece->columns, piece->column_count, batch->field,
		&(struct batch_row){ batch->source, index }, stencil->format->address_digits);
	stencil->longest_piece = (size_t)max_u64(stencil->longest_piece, text->length);
	return buffer_text(text);
}

static void
rebase(const struct stencil *stencil, struct piece *piece, uint64_t number)
{
	const uint64_t high = number / LOW_LIMIT;
	const char *const end = put_decimal(piece->high_digits, high);

	piece->base = high * LOW_LIMIT;
	piece->low_digits = high > 0 ? stencil->padded : stencil->bare;
	piece->high_length = high > 0 ? (size_t)(end - piece->high_digits) : 0;
}

static void
make_ready(struct stencil *stencil, const struct batch *batch, size_t index)
{
	const struct memo_key key = { batch->variant, batch->items[index] };

	for (size_t i = 0; i < stencil->piece_count; i++) {
		struct piece *const piece = &stencil->pieces[i];

		if (stencil->pattern[i] == PIECE_NUMBER &&
			piece->numbers[index] - piece->base >= LOW_LIMIT)
			rebase(stencil, piece, piece->numbers[index]);
		if (stencil->pattern[i] == PIECE_ITEM && memo_find(&piece->memo, key)->length == 0)
			memo_add(&piece->memo, key,
				spell(stencil, piece, batch, index, &stencil->scratch), nullptr);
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
	/* A series that creeps is worth a new base. One that leaps would need one in every row. */
	if (low < 2 * (uint64_t)LOW_LIMIT && piece->base > 0)
		return nullptr;
	to = put_decimal(to, number);
	*to = '\t';
	return to + 1;
}

/* Returns NULL if the piece is not ready. */
static ALWAYS_INLINE char *
put_piece(char *to, const struct piece *piece, char kind, size_t index, struct memo_key key)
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

	const struct text text = memo_text(&piece->memo, memo_find(&piece->memo, key));

	return likely(text.length > 0) ? copy_short(to, text.bytes, text.length, ITEM_SIZE) :
					 nullptr;
}

/* Print rows until one is not ready. Returns its index. */
static ALWAYS_INLINE size_t
print_ready_rows(const struct stencil *stencil, const struct batch *batch, size_t index,
	const char *pattern, size_t piece_count)
{
	struct buffer *const buffer = &stencil->format->sink->buffer;
	const size_t stop = (size_t)min_u64(index + ROWS_AT_ONCE, batch->count);
	const uint32_t *const items = batch->items;
	const uint32_t variant = batch->variant;
	char *row = buffer_reserve(buffer, ROWS_AT_ONCE * piece_count * stencil->longest_piece);

	for (; index < stop; index++) {
		const struct memo_key key = { variant, items[index] };
		char *to = row;

#pragma GCC unroll 5
		for (size_t i = 0; i < piece_count; i++) {
			to = put_piece(to, &stencil->pieces[i], pattern[i], index, key);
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
print_some_rows(const struct stencil *stencil, const struct batch *batch, size_t index)
{
	if (strcmp(stencil->pattern, "nsin") == 0)
		return print_ready_rows(stencil, batch, index, "nsin", 4);
	if (strcmp(stencil->pattern, "nsini") == 0)
		return print_ready_rows(stencil, batch, index, "nsini", 5);
	return print_ready_rows(stencil, batch, index, stencil->pattern, stencil->piece_count);
}

void
stencil_print(struct stencil *stencil, const struct batch *batch)
{
	for (size_t i = 0; i < stencil->piece_count; i++) {
		struct piece *const piece = &stencil->pieces[i];

		if (is_series(stencil->pattern[i]))
			piece->numbers =
				batch->series[batch_series_index(batch, piece->columns[0])].numbers;
		if (stencil->pattern[i] == PIECE_SHARED)
			(void)spell(stencil, piece, batch, 0, &piece->shared);
	}
	for (size_t index = 0; index < batch->count; sink_poll(stencil->format->sink)) {
		make_ready(stencil, batch, index);
		index = print_some_rows(stencil, batch, index);
	}
}
