#include "cli/rows.h"

struct filter_total
tool_filter(struct tool *tool, const struct filter_plan *plan, unsigned address_digits)
{
	const struct row_format format = tool_row_format(tool, address_digits);
	struct filter_total total;

	if (plan->input == nullptr)
		tool_refuse_terminal(tool);
	if (!filter_run(plan, &format, &total, &tool->report))
		tool_stop(tool);
	return total;
}
