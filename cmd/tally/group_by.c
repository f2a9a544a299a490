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

#define WEIGHT "a number below 2^64"
#define HEADER_HINT " (if this line is a header, give a field by name)"

/* One input being read. */
struct pass {
	struct group_by *group_by;
	struct reader *reader;
	size_t first_sum; /* of this side */
	struct key_maker key_maker;
	field_parser *convert;

	struct row rows[GROUP_BY_ROWS];
	struct text keys[GROUP_BY_ROWS];
	uint32_t ids[GROUP_BY_ROWS];
	uint64_t weights[GROUP_BY_WEIGHTS_LIMIT][GROUP_BY_ROWS]; /* NUMBER_UNKNOWN unless plain */

	uint64_t unknown_weights;
	uint64_t first_unknown_line;
	uint64_t first_overflow_line;
};

/* A weight in any form. "-", "?" and an empty cell add nothing. */
static bool
parse_weight(struct text field, struct decimal *weight)
{
	field = text_trim(field);
	*weight = (struct decimal){};
	return field.length == 0 || text_is(field, "-") || text_is(field, "?") ||
		decimal_parse(field, weight);
}

static bool
has_good_weights(const struct pass *pass, const struct row *row)
{
	const struct group_by *const group_by = pass->group_by;
	struct decimal weight;

	for (size_t i = 0; i < group_by->weight_count; i++) {
		const size_t index = field_index(&group_by->weights[i], row->field_count);

		if (group_by->weights[i].number == 0 ||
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
	const struct group_by *const group_by = pass->group_by;
	bool all_plain = true;

	for (size_t i = 0; i < group_by->weight_count; i++) {
		if (group_by->weights[i].number != 0)
			all_plain &= pass->convert(
				pass->rows, count, &group_by->weights[i], pass->weights[i]);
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

static struct decimal
read_odd_weight(struct pass *pass, const struct row *row, const struct field_choice *choice)
{
	const struct text field = row_field(row, field_index(choice, row->field_count));
	struct decimal weight;

	if (text_is(text_trim(field), "?") && pass->unknown_weights++ == 0)
		pass->first_unknown_line = row->line;
	(void)parse_weight(field, &weight);
	return weight;
}

constexpr int128 TOO_LARGE = (int128)1 << 125;

/* Times a power of ten. What 128 bits do not hold is far past what fits, and stays so. */
static int128
scaled(int128 number, unsigned more_places)
{
	if (more_places == 0)
		return int128_abs(number) > TOO_LARGE ? TOO_LARGE : number;
	return int128_abs(number) > TOO_LARGE / powers_of_ten[more_places] ?
		TOO_LARGE :
		number * powers_of_ten[more_places];
}

void
group_by_add_places(struct group_by *group_by, size_t weight, unsigned more)
{
	for (uint32_t id = 0; (id = table_next(&group_by->table, id)) != 0;) {
		int128 *const sums = table_value(&group_by->table, id);

		for (size_t i = weight; i < group_by->sides * group_by->weight_count;
			i += group_by->weight_count)
			sums[i] = scaled(sums[i], more);
	}
	group_by->places[weight] += more;
}

/* Add a weight in any form. If it has more places than the sums so far, they all get those. */
static void
add_decimal(struct group_by *group_by, size_t weight, int128 *sum, struct decimal term)
{
	const unsigned *const places = &group_by->places[weight];

	if (term.places > *places)
		group_by_add_places(group_by, weight, term.places - *places);
	if (*sum != TOO_LARGE)
		*sum = scaled(*sum + scaled(term.digits, *places - term.places), 0);
}

static void
add_weight(struct pass *pass, size_t count, size_t weight)
{
	struct group_by *const group_by = pass->group_by;
	const struct table table = group_by->table;
	const uint64_t *const numbers = pass->weights[weight];
	const size_t place = pass->first_sum + weight;
	bool is_whole = group_by->places[weight] == 0;

	for (size_t i = 0; i < count; i++) {
		int128 *const sum = (int128 *)table_value(&table, pass->ids[i]) + place;

		if (likely(numbers[i] != NUMBER_UNKNOWN && is_whole)) {
			if (likely((*sum += numbers[i]) >> 64 == 0))
				continue;
		} else {
			add_decimal(group_by, weight, sum,
				numbers[i] != NUMBER_UNKNOWN ? (struct decimal){ numbers[i], 0 } :
							       read_odd_weight(pass, &pass->rows[i],
								       &group_by->weights[weight]));
			is_whole = group_by->places[weight] == 0;
		}
		if (!decimal_fits((struct decimal){ *sum, group_by->places[weight] }))
			pass->first_overflow_line = min_u64(
				pass->first_overflow_line, pass->rows[i].line);
	}
}

/* Without -k every field is a key, but the empty ones that stray tabs add are none. */
static void
drop_trailing_tabs(struct pass *pass, size_t count)
{
	const size_t width = pass->group_by->input.header.count;

	for (size_t i = 0; width > 0 && pass->group_by->key_count == 0 && i < count; i++)
		if (unlikely(pass->rows[i].field_count > width))
			pass->rows[i].field_count = (uint32_t)max_u64(
				width, row_width(&pass->rows[i]));
}

static void
add_batch(struct pass *pass, size_t count)
{
	drop_trailing_tabs(pass, count);
	if (!convert_weights(pass, count) ||
		!key_maker_make(&pass->key_maker, pass->rows, count, pass->keys)) {
		count = drop_bad_rows(pass, count);
		(void)convert_weights(pass, count);
		(void)key_maker_make(&pass->key_maker, pass->rows, count, pass->keys);
	}
	table_intern_many(&pass->group_by->table, pass->keys, count, pass->ids);
	for (size_t i = 0; i < pass->group_by->weight_count; i++)
		add_weight(pass, count, i);
}

static void
add_rows(struct pass *pass)
{
	/* These stay for a weight that is 1 a row. */
	for (size_t i = 0; i < pass->group_by->weight_count; i++)
		for (size_t j = 0; j < GROUP_BY_ROWS; j++)
			pass->weights[i][j] = 1;
	key_maker_init(&pass->key_maker, pass->group_by);
	for (size_t count; (count = reader_read(pass->reader, pass->rows, GROUP_BY_ROWS)) > 0;)
		add_batch(pass, count);
	key_maker_free(&pass->key_maker);
}

void
group_by_read(struct group_by *group_by, const char *path, size_t side)
{
	struct report *const report = &group_by->tool->report;
	struct pass *const pass = allocate(1, sizeof(*pass));

	pass->group_by = group_by;
	pass->reader = tool_require(group_by->tool, reader_open(path, nullptr, report));
	pass->first_sum = side * group_by->weight_count;
	pass->convert = choose_decimal_parser();
	pass->first_overflow_line = UINT64_MAX;
	group_by->input.reader = pass->reader;
	while (group_by_read_header(group_by))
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
