#include "cli/arguments.h"
#include "cli/stack_input.h"
#include "profile/reshape.h"
#include "render/flamegraph/flamegraph.h"

constexpr size_t USUAL_WIDTH = 1200;
constexpr size_t LEAST_WIDTH = 200;
constexpr size_t MOST_WIDTH = 100000;

static const struct tool_option option_diff = { 'd', "diff", nullptr,
	"compare two files, or two weights: red grew, blue shrank", 0 };
static const struct tool_option option_heaviest = { LONG_ONLY, "heaviest", nullptr,
	"put the heaviest callee first, instead of going by name", 0 };
static const struct tool_option option_min = { LONG_ONLY, "min", "PERCENT",
	"merge frames with less of the whole, for a smaller file", 0 };
static const struct tool_option option_scale = { LONG_ONLY, "scale", nullptr,
	"with -d, bring the first profile to the total of the second", 0 };
static const struct tool_option option_title = { LONG_ONLY, "title", "TEXT",
	"put this above the graph", 0 };
static const struct tool_option option_up = { LONG_ONLY, "up", nullptr,
	"merge stacks from their last frame, with callers above it", 0 };
static const struct tool_option option_width = { LONG_ONLY, "width", "PIXELS",
	"width of the still picture (default 1200)", 0 };

static const struct command command = {
	.name = "flame",
	.summary =
		"Draw folded stacks as a flame graph: one SVG file with zoom, search and tooltips.",
	.operands = "[FILE...]",
	.most_operands = SIZE_MAX,
	.example = "v8cat -sf stack v8.log | flame >cpu.svg",
	.options = { &option_diff, &option_heaviest, &option_stack_fields, &option_min,
		&option_scale, &option_title, &option_up, &option_stack_weight, &option_width,
		&option_compress },
};

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const bool is_diff = tool_has(tool, &option_diff);
	const double least_percent = argument_percent(tool, &option_min);
	struct profile profile;
	struct code_kinds code_kinds;
	struct flamegraph graph = {
		.profile = &profile,
		.code_kinds = &code_kinds,
		.title = is_diff ? "Difference of two profiles" : "Flame graph",
		.width = (unsigned)argument_number(
			tool, &option_width, LEAST_WIDTH, MOST_WIDTH, USUAL_WIDTH),
		.is_heaviest_first = tool_has(tool, &option_heaviest),
		.is_partial = least_percent > 0,
	};

	if (tool_has(tool, &option_scale) && !is_diff)
		tool_fail(tool, "--scale needs -d");
	if (tool_has(tool, &option_scale))
		graph.title = "Difference of two profiles, scaled to one total";
	if (tool_has(tool, &option_title))
		graph.title = tool_option(tool, &option_title);
	profile_init(&profile, is_diff ? 2 : 1);

	const uint32_t merged = profile_frame(&profile, text_of(MERGED_FRAME));

	tool_read_stacks(tool, &profile);
	if (tool_has(tool, &option_scale) && !profile_equalize(&profile))
		tool_fail(tool, "--scale: both totals must be above 0 and below 2^63");
	code_kinds_find(&code_kinds, &profile);
	if (tool_has(tool, &option_up))
		reshape_upwards(&profile, FRAME_ANY, 0);
	if (graph.is_partial)
		reshape_without_details(&profile, least_percent, merged);
	flamegraph_print(&graph, &tool->sink);
	code_kinds_free(&code_kinds);
	profile_free(&profile);
	return tool_finish(tool);
}
