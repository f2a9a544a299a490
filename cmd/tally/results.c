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
check_changes(const struct grouping *grouping)
{
	const struct table *const table = &grouping->table;

	for (uint32_t id = 0; (id = table_next(table, id)) != 0;) {
		const struct sum *const sums = table_value(table, id);

		if (sum_fits(sums[0]) && sum_fits(sums[1]) && !sum_fits(change(sums))) {
			report_add(&grouping->tool->report, STATUS_DAMAGED,
				"the delta of \"%.*s\" overflows 64 bits",
				TEXT_FORMAT(table_key(table, id)));
			return;
		}
	}
}

void
standings_make(struct standings *standings, const struct grouping *grouping)
{
	standings->grouping = grouping;
	standings->ranking = ranking_make(&grouping->table,
		standings->is_diff ? size_of_change : first_weight, standings->limit,
		standings->by_key);
	standings->count = standings->has_header + standings->ranking.count;
	if (standings->is_diff)
		check_changes(grouping);
}

void
standings_free(struct standings *standings)
{
	free(standings->ranking.ids);
	buffer_free(&standings->numbers);
}

static struct standing
header_line(struct standings *standings)
{
	if (standings->is_diff)
		buffer_printf(&standings->numbers, "%s\t%s\t%s", column_name(COL_BEFORE),
			column_name(COL_AFTER), column_name(COL_DELTA));
	else
		buffer_add(&standings->numbers, buffer_text(&standings->grouping->weight_names));
	return (struct standing){ buffer_text(&standings->grouping->key_names),
		buffer_text(&standings->numbers), 0, true };
}

struct standing
standings_line(struct standings *standings, size_t index)
{
	const struct table *const table = &standings->grouping->table;
	const struct ranking *const ranking = &standings->ranking;
	struct buffer *const numbers = &standings->numbers;

	numbers->length = 0;
	if (standings->has_header && index-- == 0)
		return header_line(standings);
	if (index + PREFETCH_DISTANCE < ranking->count)
		table_prefetch(table, ranking->ids[index + PREFETCH_DISTANCE]);

	const struct sum *const sums = table_value(table, ranking->ids[index]);
	const struct sum amount = standings->is_diff ? change(sums) : sums[0];
	const size_t count = standings->is_diff ? 3 : standings->grouping->weight_count;

	for (size_t i = 0; i < count; i++) {
		if (i > 0)
			buffer_add_byte(numbers, '\t');
		sum_print(numbers, standings->is_diff && i == 2 ? amount : sums[i]);
	}
	return (struct standing){ table_key(table, ranking->ids[index]), buffer_text(numbers),
		sum_approximate(amount), false };
}

double
standings_whole(const struct standings *standings)
{
	const struct table *const table = &standings->grouping->table;
	struct sum whole = {};

	for (uint32_t id = 0; (id = table_next(table, id)) != 0;)
		sum_add(&whole, sum_magnitude(first_weight(table_value(table, id))));
	return sum_approximate(whole);
}
