#include "totals.h"

int128
total_of(const struct group_by *group_by, size_t side)
{
	const struct table *const table = &group_by->table;
	int128 total = 0;

	for (uint32_t id = 0; !group_by->is_inclusive && (id = table_next(table, id)) != 0;) {
		const int128 sum = ((const int128 *)table_value(table, id))[side];

		if ((sum < 0 && total > 0) || (sum > 0 && total < 0) ||
			!decimal_fits((struct decimal){ sum, group_by->places[0] }) ||
			int128_abs(total) >> 126 != 0)
			return 0;
		total += sum;
	}
	return int128_abs(total);
}

/* An empty side is more likely a run that failed than one that cost nothing. */
static int128
require_total(const struct group_by *group_by, size_t side, const char *option)
{
	const int128 total = total_of(group_by, side);

	if (total == 0)
		tool_fail(group_by->tool, "%s: has no total for %s: %s",
			group_by->tool->operands[side], option,
			group_by->is_inclusive ?
				"these weights overlap; give one that adds up, such as self" :
				"its sums are all 0, differ in sign or overflow");
	return total;
}

void
totals_equalize(struct group_by *group_by)
{
	const struct table *const table = &group_by->table;
	const int128 before = require_total(group_by, 0, "--scale");
	const int128 after = require_total(group_by, 1, "--scale");

	group_by_add_places(group_by, 0,
		proportion_places(after, before, DECIMAL_PLACES_LIMIT - group_by->places[0]));
	for (uint32_t id = 0; (id = table_next(table, id)) != 0;) {
		int128 *const sums = table_value(table, id);

		sums[0] = proportion(sums[0], after, before);
	}
}

bool
totals_exceed(const struct group_by *group_by, struct decimal percent)
{
	const int128 before = require_total(group_by, 0, "--max");
	const int128 after = require_total(group_by, 1, "--max");
	const unsigned places = group_by->places[0];
	AUTO_BUFFER struct buffer totals = {};

	if ((int256)(after - before) * 100 * powers_of_ten[percent.places] <=
		(int256)before * percent.digits)
		return false;
	decimal_print(&totals, decimal_round((struct decimal){ before, places }, places));
	buffer_printf(&totals, " to ");
	decimal_print(&totals, decimal_round((struct decimal){ after, places }, places));
	report_add(&group_by->tool->report, STATUS_OK,
		"the total grew by %.2f%%, from %.*s, which is more than --max",
		100 * (double)(after - before) / (double)before, TEXT_FORMAT(totals));
	return true;
}
