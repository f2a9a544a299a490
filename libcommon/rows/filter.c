#include "rows/filter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "rows/filter_header.h"
#include "rows/memo.h"
#include "rows/quick.h"

struct filter {
	struct reader *reader;
	struct sink *sink;
	struct filter_fields fields;
	quick_converter *converters[FILTER_KEYS_LIMIT];
	uint64_t row_count;

	struct filter_rows batch;
	struct row rows[FILTER_ROWS];
	size_t printed;

	const struct layout *layout;
	unsigned address_digits;
	struct memo memo;
	struct buffer scratch;
};

struct filter *
filter_open(struct tool *tool, const struct filter_key keys[], size_t key_count,
	unsigned address_digits)
{
	struct filter *const filter = allocate(1, sizeof(*filter));

	tool_refuse_terminal(tool);
	*filter = (struct filter){
		.reader = tool_require(tool, reader_open("-", &tool->sink, &tool->report)),
		.sink = &tool->sink,
		.fields = { .keys = keys, .count = key_count },
		.layout = &tool->layout,
		.address_digits = address_digits,
	};
	for (size_t i = 0; i < key_count; i++)
		filter->converters[i] = keys[i].kind == VALUE_ADDRESS ? choose_address_converter() :
									choose_decimal_converter();
	memo_init(&filter->memo);
	filter_read_header(tool, filter->reader, &filter->fields);
	return filter;
}

uint64_t
filter_close(struct filter *filter)
{
	const uint64_t rows = filter->row_count;

	reader_close(filter->reader, "not understood");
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
		const enum value_kind kind = filter->fields.keys[i].kind;
		const size_t index = field_index(&filter->fields.choices[i], row->field_count);
		uint64_t *const key = &filter->batch.keys[i][at];

		if (*key != NUMBER_UNKNOWN)
			continue;
		if (index < row->field_count && filter_parse_key(row_field(row, index), kind, key))
			continue;
		*key = NUMBER_UNKNOWN;
		if (!has_complained)
			reader_complain(filter->reader, row, index,
				kind == VALUE_ADDRESS ? "an address" : "a number");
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

bool
filter_next_question(struct filter *filter, size_t *index)
{
	const struct memo memo = filter->memo;
	const uint64_t *const contexts = filter->batch.contexts;
	const uint64_t *const items = filter->batch.keys[filter->fields.count - 1];
	const size_t count = filter->batch.count;
	struct buffer *const rows = &filter->sink->buffer;
	size_t i = filter->printed;

	for (; i < count; i++) {
		const struct memo_entry *const entry = memo_find(
			&memo, (struct memo_key){ contexts[i], items[i] });
		const struct text answer = memo_text(&memo, entry);
		const struct text row = row_text(&filter->rows[i]);

		if (unlikely(answer.length == 0))
			break;
		if (entry->uses != NULL)
			++*entry->uses;

		char *to = copy_short(buffer_reserve(rows, row.length + 1 + answer.length),
			row.bytes, row.length, SLACK);

		*to++ = '\t';
		buffer_commit(rows, copy_short(to, answer.bytes, answer.length, SLACK));
	}
	sink_poll(filter->sink);
	*index = filter->printed = i;
	return i < count;
}

void
filter_answer(struct filter *filter, field_getter *field, const void *record, uint64_t *uses)
{
	const struct filter_rows *const batch = &filter->batch;
	const struct memo_key key = { batch->contexts[filter->printed],
		batch->keys[filter->fields.count - 1][filter->printed] };

	filter->scratch.length = 0;
	value_add_fields(&filter->scratch, filter->layout->columns, filter->layout->count, field,
		record, filter->address_digits);
	value_end_row(&filter->scratch);
	memo_add(&filter->memo, key, buffer_text(&filter->scratch), uses);
}
