#include "cli/rows.h"

uint64_t
tool_filter(struct tool *tool, const struct filter_plan *plan, unsigned address_digits)
{
	const struct row_format format = tool_row_format(tool, address_digits);
	uint64_t row_count;

	if (plan->input == nullptr)
		tool_refuse_terminal(tool);
	if (!filter_run(plan, &format, &row_count, &tool->report))
		tool_stop(tool);
	return row_count;
}
