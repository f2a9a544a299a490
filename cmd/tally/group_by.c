/*
 * Rows are taken apart in batches, a field at a time, so that numbers are converted in tight loops
 * and the table can look up many keys at once.
 */
#include "group_by.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "group_fields.h"
#include "group_keys.h"
#include "tsv/read/parse_simd.h"

#define WEIGHT "a whole number of 64 bits"
#define HEADER_HINT " (if this line is a header, give a field by name)"

/* One input being read. */
struct pass {
	struct grouping *grouping;
	struct reader *reader;
	size_t first_sum; /* of this side */
	struct key_maker key_maker;
	quick_converter *convert;

	struct row rows[GROUPING_ROWS];
	struct text keys[GROUPING_ROWS];
	uint32_t ids[GROUPING_ROWS];
	uint64_t weights[GROUPING_WEIGHTS_LIMIT][GROUPING_ROWS]; /* NUMBER_UNKNOWN unless plain */

	uint64_t unknown_weights;
	uint64_t first_unknown_line;
	uint64_t first_overflow_line;
};

/* A weight in any spelling. "-", "?" and an empty cell add nothing. */
static bool
parse_weight(struct text field, struct sum *weight)
{
	field = text_trim(field);
	*weight = sum_of(0, false);
	return field.length == 0 || text_is(field, "-") || text_is(field, "?") ||
		sum_parse(field, weight);
}

static bool
has_good_weights(const struct pass *pass, const struct row *row)
{
	const struct grouping *const grouping = pass->grouping;
	struct sum weight;

	for (size_t i = 0; i < grouping->weight_count; i++) {
		const size_t index = field_index(&grouping->weights[i], row->field_count);

		if (grouping->weights[i].number == 0 ||
			(index < row->field_count && parse_weight(row_field(row, index), &weight)))
			continue;
		reader_complain(
			pass->reader, row, index, row->line == 1 ? WEIGHT HEADER_HINT : WEIGHT);
		return false;
	}
	return true;
}

/* Returns whether they all are plain. */
static bool
convert_weights(struct pass *pass, size_t count)
{
	const struct grouping *const grouping = pass->grouping;
	bool all_plain = true;

	for (size_t i = 0; i < grouping->weight_count; i++) {
		if (grouping->weights[i].number != 0)
			all_plain &= pass->convert(
				pass->rows, count, &grouping->weights[i], pass->weights[i]);
	}
	return all_plain;
}

/* Complain of the rows that cannot be used, and close up the others. Returns how many are left. */
static size_t
drop_bad_rows(struct pass *pass, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (key_maker_check(&pass->key_maker, &pass->rows[i], pass->reader) &&
			has_good_weights(pass, &pass->rows[i]))
			pass->rows[kept++] = pass->rows[i];
	return kept;
}

static struct sum
read_odd_weight(struct pass *pass, const struct row *row, const struct field_choice *choice)
{
	const struct text field = row_field(row, field_index(choice, row->field_count));
	struct sum weight;

	if (text_is(text_trim(field), "?") && pass->unknown_weights++ == 0)
		pass->first_unknown_line = row->line;
	(void)parse_weight(field, &weight);
	return weight;
}

static void
add_weight(struct pass *pass, size_t count, size_t weight)
{
	const struct table table = pass->grouping->table;
	const struct field_choice *const choice = &pass->grouping->weights[weight];
	const uint64_t *const numbers = pass->weights[weight];
	const size_t place = pass->first_sum + weight;

	for (size_t i = 0; i < count; i++) {
		struct sum *const sum = (struct sum *)table_value(&table, pass->ids[i]) + place;

		if (likely(numbers[i] != NUMBER_UNKNOWN))
			sum_add(sum, sum_of(numbers[i], false));
		else
			sum_add(sum, read_odd_weight(pass, &pass->rows[i], choice));
		if (unlikely(!sum_fits(*sum)))
			pass->first_overflow_line = min_u64(
				pass->first_overflow_line, pass->rows[i].line);
	}
}

static void
add_batch(struct pass *pass, size_t count)
{
	if (!convert_weights(pass, count) ||
		!key_maker_make(&pass->key_maker, pass->rows, count, pass->keys)) {
		count = drop_bad_rows(pass, count);
		(void)convert_weights(pass, count);
		(void)key_maker_make(&pass->key_maker, pass->rows, count, pass->keys);
	}
	table_intern_many(&pass->grouping->table, pass->keys, count, pass->ids);
	for (size_t i = 0; i < pass->grouping->weight_count; i++)
		add_weight(pass, count, i);
}

static void
add_rows(struct pass *pass)
{
	/* These stay for a weight that is 1 a row. */
	for (size_t i = 0; i < pass->grouping->weight_count; i++)
		for (size_t j = 0; j < GROUPING_ROWS; j++)
			pass->weights[i][j] = 1;
	key_maker_init(&pass->key_maker, pass->grouping);
	for (size_t count; (count = reader_read(pass->reader, pass->rows, GROUPING_ROWS)) > 0;)
		add_batch(pass, count);
	key_maker_free(&pass->key_maker);
}

void
grouping_read(struct grouping *grouping, const char *path, size_t side)
{
	struct report *const report = &grouping->tool->report;
	struct pass *const pass = allocate(1, sizeof(*pass));

	pass->grouping = grouping;
	pass->reader = tool_require(grouping->tool, reader_open(path, nullptr, report));
	pass->first_sum = side * grouping->weight_count;
	pass->convert = choose_decimal_converter();
	pass->first_overflow_line = UINT64_MAX;
	if (grouping_read_header(grouping, pass->reader))
		add_rows(pass);
	if (pass->unknown_weights > 0)
		report_add(report, STATUS_DAMAGED,
			"%s: line %" PRIu64 ": a weight is unknown (?); %" PRIu64
			" weight%s skipped",
			reader_name(pass->reader), pass->first_unknown_line, pass->unknown_weights,
			plural(pass->unknown_weights));
	if (pass->first_overflow_line != UINT64_MAX)
		report_add(report, STATUS_DAMAGED, "%s: line %" PRIu64 ": a sum overflows 64 bits",
			reader_name(pass->reader), pass->first_overflow_line);
	reader_close(pass->reader, "skipped");
	free(pass);
}
