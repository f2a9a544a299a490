#include "tsv/filter/filter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "tsv/filter/filter_header.h"
#include "tsv/read/parse_simd.h"

struct filter {
	struct reader *reader;
	struct sink *sink;
	struct filter_fields fields;
	field_parser *converters[FILTER_KEYS_LIMIT];
	uint64_t row_count;
	const struct layout *layout;
	struct suffixes suffixes;
};

struct filter *
filter_open(struct tool *tool, const struct filter_plan *plan)
{
	struct filter *const filter = allocate(1, sizeof(*filter));

	if (plan->input == nullptr)
		tool_refuse_terminal(tool);
	filter->reader = plan->input != nullptr ?
		reader_adopt(plan->input, &tool->sink, &tool->report) :
		tool_require(tool, reader_open("-", &tool->sink, &tool->report));
	filter->sink = &tool->sink;
	filter->layout = &tool->layout;
	filter->fields.keys = plan->keys;
	for (size_t i = 0; i < FILTER_KEYS_LIMIT && plan->keys[i].column != COL_NONE; i++) {
		const bool is_address = plan->keys[i].kind == VALUE_ADDRESS;

		filter->converters[i] = is_address ? choose_address_parser() :
						     choose_decimal_parser();
		filter->fields.count++;
	}
	suffixes_init(&filter->suffixes, plan->series, plan->address_digits, plan->has_few_keys);
	filter_read_header(tool, filter->reader, &filter->fields);
	return filter;
}

uint64_t
filter_close(struct filter *filter)
{
	const uint64_t rows = filter->row_count;

	reader_close(filter->reader, "not understood");
	header_free(&filter->fields.header);
	suffixes_free(&filter->suffixes);
	free(filter);
	return rows;
}

/* Read those keys of a row that are not plainly spelled. */
static void
read_odd_keys(struct filter *filter, size_t at)
{
	const struct row *const row = &filter->suffixes.rows[at];
	bool has_complained = false;

	for (size_t i = 0; i < filter->fields.count; i++) {
		const struct filter_key *const wanted = &filter->fields.keys[i];
		const size_t index = field_index(&filter->fields.choices[i], row->field_count);
		uint64_t *const key = &filter->suffixes.batch.keys[i][at];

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
	struct filter_rows *const batch = &filter->suffixes.batch;
	bool all_plain = true;

	batch->count = reader_read(filter->reader, filter->suffixes.rows, FILTER_ROWS);
	filter->row_count += batch->count;
	filter->suffixes.printed = 0;
	for (size_t i = 0; i < filter->fields.count; i++)
		all_plain &= filter->converters[i](filter->suffixes.rows, batch->count,
			&filter->fields.choices[i], batch->keys[i]);
	for (size_t i = 0; !all_plain && i < batch->count; i++)
		read_odd_keys(filter, i);
	return batch->count > 0 ? batch : nullptr;
}

bool
filter_next_miss(struct filter *filter, size_t *index)
{
	const bool is_open = suffixes_print(&filter->suffixes, &filter->sink->buffer);

	sink_poll(filter->sink);
	*index = filter->suffixes.printed;
	return is_open;
}

uint64_t
filter_number(const struct filter *filter, enum column column)
{
	const struct row *const row = &filter->suffixes.rows[filter->suffixes.printed];
	const size_t place = (size_t)header_find(
		&filter->fields.header, text_of(column_name(column)));
	uint64_t number;

	if (place == 0 || place > row->field_count ||
		!parse_decimal(row_field(row, place - 1), &number))
		return NUMBER_UNKNOWN;
	return number;
}

void
filter_append(struct filter *filter, field_getter *field, const void *record, uint64_t *uses)
{
	struct suffixes *const suffixes = &filter->suffixes;

	for (size_t i = 0; i < filter->layout->count; i++) {
		const enum column column = filter->layout->columns[i];

		buffer_add_byte(&suffixes->draft, '\t');
		suffixes_add_value(suffixes, column, field(record, column));
	}
	buffer_add_byte(&suffixes->draft, '\n');
	suffixes_keep(suffixes, uses);
}
