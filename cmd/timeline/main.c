#include <inttypes.h>

#include "cli/arguments.h"
#include "rows.h"

static const struct tool_option option_depth = { LONG_ONLY, "depth", "N",
	"keep N levels of calls (default 255, at most 512)", 0 };
static const struct tool_option option_shortest = { LONG_ONLY, "shortest", "TIME",
	"leave out the calls that last less, as in 500 or 2ms", 0 };

static const struct command command = {
	.name = "timeline",
	.summary =
		"Turn calls, sampled stacks and counters, or events into trace-event JSON for Perfetto.",
	.operands = "[FILE...]",
	.most_operands = SIZE_MAX,
	.example = "qt-stack -H --events -p 4 -r root -K vmlinux trace | timeline >calls.json",
	.options = { &option_depth, &option_timeline_name, &option_shortest, &option_timeline_value,
		&option_compress },
};

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const long long levels = argument_number(
		tool, &option_depth, 1, TIMELINE_DEPTH_LIMIT, TIMELINE_SAFE_DEPTH);
	const char *const shortest = tool_option(tool, &option_shortest);
	uint64_t least_duration = 0;

	if (shortest != nullptr && !parse_duration(text_of(shortest), "us", &least_duration))
		tool_fail(tool, "--shortest %s: give a time in the rows' unit, or as in 2ms",
			shortest);
	arguments_require_inputs(tool, false);

	struct timeline *const timeline = timeline_open(
		&tool->sink, (size_t)levels, least_duration);
	struct table logs;

	table_init(&logs, sizeof(uint64_t));
	for (size_t i = 0; i < tool->operand_count; i++) {
		timeline_read(timeline, &logs, tool, tool->operands[i]);
		if (tool->report.status == STATUS_FAILED)
			tool_stop(tool);
	}
	table_free(&logs);

	const uint64_t hidden = timeline_close(timeline);

	if (hidden > 0 && !tool_has(tool, &option_depth))
		report_add(&tool->report, STATUS_OK,
			"left out %" PRIu64
			" call%s below level %d, which some versions of Perfetto misread; see --depth",
			hidden, plural(hidden), TIMELINE_SAFE_DEPTH);
	return tool_finish(tool);
}
