#include "tsv/filter/suffixes.h"

#include "tsv/digits.h"

/* An answer in the memo is a run of pieces: this, and then some text. */
struct piece {
	uint32_t length;
	uint16_t series;         /* whose number follows the text; LAST_PIECE if none does */
	uint16_t address_digits; /* 0 if that number is decimal */
};

constexpr int LAST_PIECE = FILTER_SERIES_LIMIT;

static void
start_piece(struct suffixes *suffixes)
{
	suffixes->piece_start = suffixes->draft.length;
	buffer_fill(&suffixes->draft, 0, sizeof(struct piece));
}

static void
end_piece(struct suffixes *suffixes, uint16_t series, unsigned address_digits)
{
	const struct piece piece = { (uint32_t)(suffixes->draft.length - suffixes->piece_start -
					     sizeof(piece)),
		series, (uint16_t)address_digits };

	memcpy(suffixes->draft.bytes + suffixes->piece_start, &piece, sizeof(piece));
}

void
suffixes_init(struct suffixes *suffixes, const enum column series[FILTER_SERIES_LIMIT],
	unsigned address_digits, bool has_few_keys)
{
	suffixes->batch.count = suffixes->printed = 0;
	suffixes->draft = (struct buffer){};
	suffixes->series = series;
	suffixes->address_digits = address_digits;
	row_cache_init(&suffixes->row_cache, has_few_keys);
	start_piece(suffixes);
}

void
suffixes_free(struct suffixes *suffixes)
{
	row_cache_free(&suffixes->row_cache);
	buffer_free(&suffixes->draft);
}

static ALWAYS_INLINE char *
put_suffix(char *to, const char *answer, const struct filter_rows *batch, size_t index)
{
	for (struct piece piece;; answer += sizeof(piece) + piece.length) {
		memcpy(&piece, answer, sizeof(piece));
		to = copy_short(to, answer + sizeof(piece), piece.length, SLACK);
		if (piece.series == LAST_PIECE)
			return to;

		const uint64_t number = batch->series[piece.series][index];

		to = likely(piece.address_digits == 0) ?
			put_decimal(to, number) :
			put_address(to, number, piece.address_digits);
	}
}

bool
suffixes_print(struct suffixes *suffixes, struct buffer *output)
{
	const struct row_cache row_cache = suffixes->row_cache;
	const struct filter_rows *const batch = &suffixes->batch;
	size_t i = suffixes->printed;

	for (const size_t count = batch->count; i < count; i++) {
		const struct row_cache_entry *const entry = row_cache_find(
			&row_cache, batch->cache_keys[i]);
		const struct text answer = row_cache_text(&row_cache, entry);
		const struct text row = row_text(&suffixes->rows[i]);

		if (unlikely(answer.length == 0))
			break;
		row_cache_look_ahead(&row_cache, batch->cache_keys + i, count - i);
		if (entry->uses != nullptr)
			++*entry->uses;

		char *to = buffer_reserve(output,
			row.length + answer.length + FILTER_SERIES_LIMIT * (size_t)DIGITS_LIMIT);

		to = copy_short(to, row.bytes, row.length, SLACK);
		buffer_commit(output, put_suffix(to, answer.bytes, batch, i));
	}
	suffixes->printed = i;
	return i < batch->count;
}

void
suffixes_add_value(struct suffixes *suffixes, enum column column, struct value value)
{
	uint16_t series = 0;

	while (series < FILTER_SERIES_LIMIT && suffixes->series[series] != column)
		series++;
	if (series < FILTER_SERIES_LIMIT &&
		(value.kind == VALUE_NUMBER || value.kind == VALUE_ADDRESS)) {
		end_piece(suffixes, series,
			value.kind == VALUE_ADDRESS ? suffixes->address_digits : 0);
		start_piece(suffixes);
	} else {
		value_add(&suffixes->draft, value, suffixes->address_digits);
		suffixes->draft.length--; /* its tab */
	}
}

void
suffixes_keep(struct suffixes *suffixes, uint64_t *uses)
{
	end_piece(suffixes, LAST_PIECE, 0);
	row_cache_add(&suffixes->row_cache, suffixes->batch.cache_keys[suffixes->printed],
		buffer_text(&suffixes->draft), uses);
	suffixes->draft.length = 0;
	start_piece(suffixes);
}
