#include "results.h"

#include <stdlib.h>

constexpr int PREFETCH_DISTANCE = 16;

static struct sum
first_weight(const struct sum sums[])
{
	return sums[0];
}

static struct sum
change(const struct sum sums[])
{
	struct sum difference = sums[1];

	sum_add(&difference, sum_negated(sums[0]));
	return difference;
}

static struct sum
size_of_change(const struct sum sums[])
{
	return sum_magnitude(change(sums));
}

static void
check_changes(const struct group_by *group_by)
{
	const struct table *const table = &group_by->table;

	for (uint32_t id = 0; (id = table_next(table, id)) != 0;) {
		const struct sum *const sums = table_value(table, id);

		if (sum_fits(sums[0]) && sum_fits(sums[1]) && !sum_fits(change(sums))) {
			report_add(&group_by->tool->report, STATUS_DAMAGED,
				"the delta of \"%.*s\" overflows 64 bits",
				TEXT_FORMAT(table_key(table, id)));
			return;
		}
	}
}

void
results_make(struct results *results, const struct group_by *group_by)
{
	results->group_by = group_by;
	results->ranking = ranking_make(&group_by->table,
		results->is_diff ? size_of_change : first_weight, results->limit, results->by_key);
	results->count = results->has_header + results->ranking.count;
	if (results->is_diff)
		check_changes(group_by);
}

void
results_free(struct results *results)
{
	free(results->ranking.ids);
	buffer_free(&results->numbers);
}

static struct result_line
header_line(struct results *results)
{
	if (results->is_diff)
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
	if (results->has_header && index-- == 0)
		return header_line(results);
	if (index + PREFETCH_DISTANCE < ranking->count)
		table_prefetch(table, ranking->ids[index + PREFETCH_DISTANCE]);

	const struct sum *const sums = table_value(table, ranking->ids[index]);
	const struct sum amount = results->is_diff ? change(sums) : sums[0];
	const size_t count = results->is_diff ? 3 : results->group_by->weight_count;

	for (size_t i = 0; i < count; i++) {
		if (i > 0)
			buffer_add_byte(numbers, '\t');
		sum_print(numbers, results->is_diff && i == 2 ? amount : sums[i]);
	}
	return (struct result_line){ table_key(table, ranking->ids[index]), buffer_text(numbers),
		sum_approximate(amount), false };
}

double
results_whole(const struct results *results)
{
	const struct table *const table = &results->group_by->table;
	struct sum whole = {};

	for (uint32_t id = 0; (id = table_next(table, id)) != 0;)
		sum_add(&whole, sum_magnitude(first_weight(table_value(table, id))));
	return sum_approximate(whole);
}
