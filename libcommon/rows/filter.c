#include "rows/filter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "rows/digits.h"
#include "rows/filter_header.h"
#include "rows/quick.h"

/* An answer in the memo is a run of pieces: this, and then some text. */
struct piece {
	uint32_t length;
	uint16_t series;         /* whose number follows the text; LAST_PIECE if none does */
	uint16_t address_digits; /* 0 if that number is decimal */
};

enum { LAST_PIECE = FILTER_SERIES_LIMIT };

struct filter {
	const struct filter_plan *plan;
	struct reader *reader;
	struct sink *sink;
	struct filter_fields fields;
	quick_converter *converters[FILTER_KEYS_LIMIT];
	uint64_t row_count;

	struct filter_rows batch;
	struct row rows[FILTER_ROWS];
	size_t printed;

	const struct layout *layout;
	struct memo memo;
	struct buffer scratch;
};

struct filter *
filter_open(struct tool *tool, const struct filter_plan *plan)
{
	struct filter *const filter = allocate(1, sizeof(*filter));

	if (plan->input == NULL)
		tool_refuse_terminal(tool);
	filter->plan = plan;
	filter->reader = plan->input != NULL ?
		reader_adopt(plan->input, &tool->sink, &tool->report) :
		tool_require(tool, reader_open("-", &tool->sink, &tool->report));
	filter->sink = &tool->sink;
	filter->layout = &tool->layout;
	filter->fields.keys = plan->keys;
	for (size_t i = 0; i < FILTER_KEYS_LIMIT && plan->keys[i].column != COL_NONE; i++) {
		const bool is_address = plan->keys[i].kind == VALUE_ADDRESS;

		filter->converters[i] = is_address ? choose_address_converter() :
						     choose_decimal_converter();
		filter->fields.count++;
	}
	memo_init(&filter->memo, plan->has_few_questions);
	filter_read_header(tool, filter->reader, &filter->fields);
	return filter;
}

uint64_t
filter_close(struct filter *filter)
{
	const uint64_t rows = filter->row_count;

	reader_close(filter->reader, "not understood");
	header_free(&filter->fields.header);
	memo_free(&filter->memo);
	buffer_free(&filter->scratch);
	free(filter);
	return rows;
}

/* Read those keys of a row that are not plainly spelled. */
static void
read_odd_keys(struct filter *filter, size_t at)
{
	const struct row *const row = &filter->rows[at];
	bool has_complained = false;

	for (size_t i = 0; i < filter->fields.count; i++) {
		const struct filter_key *const wanted = &filter->fields.keys[i];
		const size_t index = field_index(&filter->fields.choices[i], row->field_count);
		uint64_t *const key = &filter->batch.keys[i][at];

		if (*key != NUMBER_UNKNOWN)
			continue;
		if (index < row->field_count &&
			filter_parse_key(row_field(row, index), wanted, key))
			continue;
		*key = NUMBER_UNKNOWN;
		if (!has_complained)
			reader_complain(filter->reader, row, index,
				wanted->kind == VALUE_ADDRESS ? "an address" : "a number");
		has_complained = true;
	}
}

struct filter_rows *
filter_read(struct filter *filter)
{
	struct filter_rows *const batch = &filter->batch;
	bool all_plain = true;

	batch->count = reader_read(filter->reader, filter->rows, FILTER_ROWS);
	filter->row_count += batch->count;
	filter->printed = 0;
	for (size_t i = 0; i < filter->fields.count; i++)
		all_plain &= filter->converters[i](
			filter->rows, batch->count, &filter->fields.choices[i], batch->keys[i]);
	for (size_t i = 0; !all_plain && i < batch->count; i++)
		read_odd_keys(filter, i);
	return batch->count > 0 ? batch : NULL;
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
filter_next_question(struct filter *filter, size_t *index)
{
	const struct memo memo = filter->memo;
	const struct filter_rows *const batch = &filter->batch;
	struct buffer *const output = &filter->sink->buffer;
	size_t i = filter->printed;

	for (const size_t count = batch->count; i < count; i++) {
		const struct memo_entry *const entry = memo_find(&memo, batch->questions[i]);
		const struct text answer = memo_text(&memo, entry);
		const struct text row = row_text(&filter->rows[i]);

		if (unlikely(answer.length == 0))
			break;
		memo_look_ahead(&memo, batch->questions + i, count - i);
		if (entry->uses != NULL)
			++*entry->uses;

		char *to = buffer_reserve(output,
			row.length + answer.length + FILTER_SERIES_LIMIT * (size_t)DIGITS_LIMIT);

		to = copy_short(to, row.bytes, row.length, SLACK);
		buffer_commit(output, put_answer(to, answer.bytes, batch, i));
	}
	sink_poll(filter->sink);
	*index = filter->printed = i;
	return i < batch->count;
}

uint64_t
filter_number(const struct filter *filter, enum column column)
{
	const struct row *const row = &filter->rows[filter->printed];
	const size_t place = (size_t)header_find(
		&filter->fields.header, text_of(column_name(column)));
	uint64_t number;

	if (place == 0 || place > row->field_count ||
		!parse_decimal(row_field(row, place - 1), &number))
		return NUMBER_UNKNOWN;
	return number;
}

/* Fill in the piece that starts at an offset. Returns where the next one starts. */
static size_t
end_piece(struct buffer *answer, size_t start, uint16_t series, unsigned address_digits)
{
	const size_t end = answer->length;
	const struct piece piece = { (uint32_t)(end - start - sizeof(piece)), series,
		(uint16_t)address_digits };

	memcpy(answer->bytes + start, &piece, sizeof(piece));
	if (series != LAST_PIECE)
		buffer_fill(answer, 0, sizeof(piece));
	return end;
}

void
filter_answer(struct filter *filter, field_getter *field, const void *record, uint64_t *uses)
{
	struct buffer *const answer = &filter->scratch;
	size_t piece_start = 0;

	answer->length = 0;
	buffer_fill(answer, 0, sizeof(struct piece));
	buffer_add_byte(answer, '\t');
	for (size_t i = 0; i < filter->layout->count; i++) {
		const enum column column = filter->layout->columns[i];
		const struct value value = field(record, column);
		uint16_t series = 0;

		while (series < FILTER_SERIES_LIMIT && filter->plan->series[series] != column)
			series++;
		if (series < FILTER_SERIES_LIMIT &&
			(value.kind == VALUE_NUMBER || value.kind == VALUE_ADDRESS)) {
			piece_start = end_piece(answer, piece_start, series,
				value.kind == VALUE_ADDRESS ? filter->plan->address_digits : 0);
			buffer_add_byte(answer, '\t');
		} else {
			value_add(answer, value, filter->plan->address_digits);
		}
	}
	value_end_row(answer);
	(void)end_piece(answer, piece_start, LAST_PIECE, 0);
	memo_add(
		&filter->memo, filter->batch.questions[filter->printed], buffer_text(answer), uses);
}
