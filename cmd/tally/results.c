#include "results.h"

#include <stdlib.h>

#include "totals.h"

constexpr int PREFETCH_DISTANCE = 16;

static int128
first_weight(const int128 sums[])
{
	return sums[0];
}

static int128
change(const int128 sums[])
{
	return sums[1] - sums[0];
}

static int128
size_of_change(const int128 sums[])
{
	return int128_abs(change(sums));
}

static void
check_changes(const struct group_by *group_by)
{
	const struct table *const table = &group_by->table;
	const unsigned places = group_by->places[0];

	for (uint32_t id = 0; (id = table_next(table, id)) != 0;) {
		const int128 *const sums = table_value(table, id);

		if (decimal_fits((struct decimal){ sums[0], places }) &&
			decimal_fits((struct decimal){ sums[1], places }) &&
			!decimal_fits((struct decimal){ change(sums), places })) {
			report_add(&group_by->tool->report, STATUS_DAMAGED,
				"the delta of \"%.*s\" overflows 64 bits",
				TEXT_FORMAT(table_key(table, id)));
			return;
		}
	}
}

void
results_make(
	struct results *results, const struct group_by *group_by, struct result_options options)
{
	*results = (struct results){ .options = options, .group_by = group_by };
	results->ranking = ranking_make(&group_by->table,
		results->options.is_diff ? size_of_change : first_weight, results->options.limit,
		results->options.by_key);
	results->count = results->options.has_header + results->ranking.count;
	if (results->options.is_diff)
		check_changes(group_by);
}

void
results_free(struct results *results)
{
	free(results->ranking.ids);
	buffer_free(&results->numbers);
}

/* Of the first weight. */
static double
approximate(const struct results *results, int128 sum)
{
	const double digits = sum == (int64_t)sum ? (double)(int64_t)sum : (double)sum;

	return digits / (double)powers_of_ten[results->group_by->places[0]];
}

static struct result_line
header_line(struct results *results)
{
	if (results->options.is_diff)
		buffer_printf(&results->numbers, "%s\t%s\t%s", column_name(COL_BEFORE),
			column_name(COL_AFTER), column_name(COL_DELTA));
	else
		buffer_add(&results->numbers, buffer_text(&results->group_by->weight_names));
	return (struct result_line){ buffer_text(&results->group_by->key_names),
		buffer_text(&results->numbers), 0, true };
}

struct result_line
results_line(struct results *results, size_t index)
{
	const struct table *const table = &results->group_by->table;
	const struct ranking *const ranking = &results->ranking;
	struct buffer *const numbers = &results->numbers;

	numbers->length = 0;
	if (results->options.has_header && index-- == 0)
		return header_line(results);
	if (index + PREFETCH_DISTANCE < ranking->count)
		table_prefetch(table, ranking->ids[index + PREFETCH_DISTANCE]);

	const int128 *const sums = table_value(table, ranking->ids[index]);
	const int128 amount = results->options.is_diff ? change(sums) : sums[0];
	const size_t count = results->options.is_diff ? 3 : results->group_by->weight_count;

	for (size_t i = 0; i < count; i++) {
		if (i > 0)
			buffer_add_byte(numbers, '\t');
		const unsigned places = results->group_by->places[results->options.is_diff ? 0 : i];

		decimal_print(numbers,
			decimal_round(
				(struct decimal){
					results->options.is_diff && i == 2 ? amount : sums[i],
					places },
				places));
	}
	return (struct result_line){ table_key(table, ranking->ids[index]), buffer_text(numbers),
		approximate(results, amount), false };
}

double
results_whole(const struct results *results)
{
	return approximate(results, total_of(results->group_by, 0));
}
