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
start_piece(struct answers *answers)
{
	answers->piece_start = answers->draft.length;
	buffer_fill(&answers->draft, 0, sizeof(struct piece));
}

static void
end_piece(struct answers *answers, uint16_t series, unsigned address_digits)
{
	const struct piece piece = { (uint32_t)(answers->draft.length - answers->piece_start -
					     sizeof(piece)),
		series, (uint16_t)address_digits };

	memcpy(answers->draft.bytes + answers->piece_start, &piece, sizeof(piece));
}

void
answers_init(struct answers *answers, const enum column series[FILTER_SERIES_LIMIT],
	unsigned address_digits, bool has_few_questions)
{
	answers->batch.count = answers->printed = 0;
	answers->draft = (struct buffer){};
	answers->series = series;
	answers->address_digits = address_digits;
	memo_init(&answers->memo, has_few_questions);
	start_piece(answers);
}

void
answers_free(struct answers *answers)
{
	memo_free(&answers->memo);
	buffer_free(&answers->draft);
}

static ALWAYS_INLINE char *
put_answer(char *to, const char *answer, const struct filter_rows *batch, size_t index)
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
answers_print(struct answers *answers, struct buffer *output)
{
	const struct memo memo = answers->memo;
	const struct filter_rows *const batch = &answers->batch;
	size_t i = answers->printed;

	for (const size_t count = batch->count; i < count; i++) {
		const struct memo_entry *const entry = memo_find(&memo, batch->questions[i]);
		const struct text answer = memo_text(&memo, entry);
		const struct text row = row_text(&answers->rows[i]);

		if (unlikely(answer.length == 0))
			break;
		memo_look_ahead(&memo, batch->questions + i, count - i);
		if (entry->uses != nullptr)
			++*entry->uses;

		char *to = buffer_reserve(output,
			row.length + answer.length + FILTER_SERIES_LIMIT * (size_t)DIGITS_LIMIT);

		to = copy_short(to, row.bytes, row.length, SLACK);
		buffer_commit(output, put_answer(to, answer.bytes, batch, i));
	}
	answers->printed = i;
	return i < batch->count;
}

void
answers_add_value(struct answers *answers, enum column column, struct value value)
{
	uint16_t series = 0;

	while (series < FILTER_SERIES_LIMIT && answers->series[series] != column)
		series++;
	if (series < FILTER_SERIES_LIMIT &&
		(value.kind == VALUE_NUMBER || value.kind == VALUE_ADDRESS)) {
		end_piece(
			answers, series, value.kind == VALUE_ADDRESS ? answers->address_digits : 0);
		start_piece(answers);
	} else {
		value_add(&answers->draft, value, answers->address_digits);
		answers->draft.length--; /* its tab */
	}
}

void
answers_keep(struct answers *answers, uint64_t *uses)
{
	end_piece(answers, LAST_PIECE, 0);
	memo_add(&answers->memo, answers->batch.questions[answers->printed],
		buffer_text(&answers->draft), uses);
	answers->draft.length = 0;
	start_piece(answers);
}
