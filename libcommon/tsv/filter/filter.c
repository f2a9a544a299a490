#include "tsv/filter/filter.h"

#include <inttypes.h>

#include "tsv/filter/filter_header.h"
#include "tsv/filter/suffixes.h"
#include "tsv/read/parse_simd.h"

/* Read those keys of a row that are not in their plainest form. */
static void
read_odd_keys(const struct filter_fields *fields, struct filter_rows *batch, size_t at)
{
	const struct row *const row = &batch->rows[at];
	bool has_complained = false;

	for (size_t i = 0; i < fields->count; i++) {
		const struct filter_key *const wanted = &fields->keys[i];
		const size_t index = field_index(&fields->choices[i], row->field_count);
		uint64_t *const key = &batch->keys[i][at];

		if (*key != NUMBER_UNKNOWN)
			continue;
		if (index < row->field_count &&
			filter_parse_key(row_field(row, index), wanted, key))
			continue;
		*key = NUMBER_UNKNOWN;
		if (!has_complained)
			reader_complain(fields->table.reader, row, index,
				wanted->kind == VALUE_ADDRESS ? "an address" : "a number");
		has_complained = true;
	}
}

static void
make_suffix(struct suffixes *suffixes, size_t index)
{
	for (size_t i = 0; i < suffixes->format->layout->count; i++) {
		buffer_add_byte(&suffixes->draft.bytes, '\t');
		suffixes_add_column(suffixes, i, index);
	}
	buffer_add_byte(&suffixes->draft.bytes, '\n');
}

/* The field that best tells how much a row matters, or the number 0 if the header names none. */
static struct field_choice
choose_weight(const struct header *header, const char **unit)
{
	static const struct {
		enum column column;
		const char *unit;
	} weights[] = { { COL_CYCLES, "cycle" }, { COL_INSNS, "instruction" },
		{ COL_COUNT, "event" }, { COL_SIZE, "byte" } };

	for (size_t i = 0; i < countof(weights); i++) {
		const size_t index = header_find_column(header, weights[i].column);

		*unit = weights[i].unit;
		if (index != FIELD_ABSENT)
			return (struct field_choice){ .number = (int64_t)index + 1 };
	}
	*unit = "row";
	return (struct field_choice){};
}

/* Returns their sum. A weight that is no plain number counts as 0. */
static uint64_t
read_weights(struct filter_rows *batch, const struct field_choice *choice, field_parser *parse)
{
	uint64_t sum = 0;

	if (choice->number == 0)
		return batch->count;
	(void)parse(batch->rows, batch->count, choice, batch->weights);
	for (size_t i = 0; i < batch->count; i++) {
		batch->weights[i] = batch->weights[i] != NUMBER_UNKNOWN ? batch->weights[i] : 0;
		sum += batch->weights[i];
	}
	return sum;
}

static struct filter_total
copy_rows(const struct filter_fields *fields, struct suffixes *suffixes)
{
	struct filter_rows *const batch = &suffixes->batch;
	field_parser *const parse_address_field = choose_address_parser();
	field_parser *const parse_decimal_field = choose_decimal_parser();
	struct filter_total total = { 0, "row" };
	const struct field_choice weight = suffixes->plan->on_miss != nullptr ?
		choose_weight(&fields->table.header, &total.unit) :
		(struct field_choice){};

	for (size_t i = 0; i < FILTER_ROWS; i++)
		batch->weights[i] = 1;

	batch->header = &fields->table.header;
	while ((batch->count = reader_read(fields->table.reader, batch->rows, FILTER_ROWS)) > 0) {
		bool all_plain = true;

		for (size_t i = 0; i < fields->count; i++) {
			field_parser *const parse = fields->keys[i].kind == VALUE_ADDRESS ?
				parse_address_field :
				parse_decimal_field;

			all_plain &= parse(
				batch->rows, batch->count, &fields->choices[i], batch->keys[i]);
		}
		for (size_t i = 0; !all_plain && i < batch->count; i++)
			read_odd_keys(fields, batch, i);
		total.weight += read_weights(batch, &weight, parse_decimal_field);
		suffixes_print(suffixes, make_suffix);
	}
	return total;
}

bool
filter_run(const struct filter_plan *plan, const struct row_format *format,
	struct filter_total *total, struct report *report)
{
	struct reader *const reader = plan->input != nullptr ?
		reader_adopt(plan->input, format->sink, report) :
		reader_open("-", format->sink, report);
	struct filter_fields fields = { .keys = plan->keys,
		.table = { .reader = reader, .report = report, .needs_numbers = true } };

	if (reader == nullptr)
		return false;
	while (fields.count < FILTER_KEYS_LIMIT && plan->keys[fields.count].column != COL_NONE)
		fields.count++;

	const bool has_keys = filter_read_header(&fields, plan->key_field, format);

	if (has_keys) {
		struct suffixes *const suffixes = suffixes_open(plan, format);

		*total = copy_rows(&fields, suffixes);
		suffixes_close(suffixes);
	}
	if (fields.table.is_at_header && input_table_begin(&fields.table))
		report_add(report, STATUS_FAILED,
			"%s: line %" PRIu64 ": the header changes; filter each table by itself",
			reader_name(reader), fields.table.first.line);
	reader_close(reader, "not understood");
	input_table_free(&fields.table);
	return has_keys;
}
