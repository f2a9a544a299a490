#include <limits.h>

#include "cli/arguments.h"
#include "render/barchart.h"
#include "results.h"
#include "totals.h"
#include "tsv/escape.h"

constexpr int STATUS_EXCEEDED = 3;

static const struct tool_option option_diff = { 'd', "diff", nullptr,
	"compare two files: key, before, after, delta", 0 };
static const struct tool_option option_key = { 'k', "key", "FIELDS",
	"fields to group by; FIELD/N rounds down to a multiple of N", OPTION_LIST };
static const struct tool_option option_max = { LONG_ONLY, "max", "PERCENT",
	"with -d, exit with 3 if the total grew by more", 0 };
static const struct tool_option option_scale = { LONG_ONLY, "scale", nullptr,
	"with -d, bring the first file to the total of the second", 0 };
static const struct tool_option option_top = { 'n', "top", "N", "print only the N largest", 0 };
static const struct tool_option option_ordered = { 'o', "ordered", nullptr,
	"print in key order, for join", 0 };
static const struct tool_option option_pretty = { 'P', "pretty", nullptr,
	"print for people: aligned, with percentages and bars", 0 };
static const struct tool_option option_weight = { 'w', "weight", "FIELDS",
	"fields to add up (default count)", OPTION_LIST };

static const struct command command = {
	.name = "tally",
	.summary = "Print each distinct key of some rows with its summed weights, largest first.",
	.operands = "[FILE...]",
	.most_operands = SIZE_MAX,
	.example = "qt-bb -sH trace | tally -k pid -w cycles,insns -n 10",
	.options = { &option_diff, &option_header, &option_key, &option_max, &option_top,
		&option_ordered, &option_pretty, &option_scale, &option_weight, &option_compress },
};

static void
read_inputs(struct tool *tool, struct group_by *group_by, bool is_diff)
{
	arguments_require_inputs(tool, is_diff);
	if (is_diff && group_by->weight_count > 1)
		tool_fail(tool, "-d compares one weight");
	for (size_t i = 0; i < tool->operand_count; i++)
		group_by_read(group_by, tool->operands[i], is_diff ? i : 0);
}

static void
print_rows(struct sink *sink, struct results *results)
{
	for (size_t i = 0; i < results->count; i++) {
		const struct result_line line = results_line(results, i);

		buffer_add(&sink->buffer, line.key);
		buffer_add_byte(&sink->buffer, '\t');
		buffer_add(&sink->buffer, line.numbers);
		buffer_add_byte(&sink->buffer, '\n');
		sink_poll(sink);
	}
}

/* Keys are copied from the input, so for a terminal they need escapes. */
static struct barchart_row
chart_row(struct results *results, size_t index, struct buffer *scratch)
{
	const struct result_line line = results_line(results, index);

	scratch->length = 0;
	escape_row_for_terminal(scratch, line.key);

	const size_t key_length = scratch->length;

	escape_row_for_terminal(scratch, line.numbers);
	return (struct barchart_row){
		.numbers = text_after(buffer_text(scratch), key_length),
		.key = { scratch->bytes, key_length },
		.amount = line.amount,
		.is_header = line.is_header,
	};
}

static void
print_chart(struct sink *sink, struct results *results)
{
	struct barchart chart = { .whole = results_whole(results),
		.is_signed = results->options.is_diff };
	AUTO_BUFFER struct buffer scratch = {};

	for (size_t i = 0; i < results->count; i++)
		barchart_measure(&chart, chart_row(results, i, &scratch));
	for (size_t i = 0; i < results->count; i++) {
		barchart_draw(&chart, chart_row(results, i, &scratch), &sink->buffer);
		sink_poll(sink);
	}
}

static struct decimal
allowed_growth(struct tool *tool)
{
	const char *const given = tool_option(tool, &option_max);
	struct text number = text_of(given != nullptr ? given : "0");
	struct decimal percent;

	if ((given != nullptr || tool_has(tool, &option_scale)) && !tool_has(tool, &option_diff))
		tool_fail(tool, "--max and --scale need -d");
	if (given != nullptr && tool_has(tool, &option_scale))
		tool_fail(tool, "--max does not go with --scale");
	number.length -= text_ends(number, "%");
	if (!decimal_parse(number, &percent))
		tool_fail(tool, "--max %s: give a percentage, such as 2 or 0.5%%", given);
	return percent;
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const bool is_diff = tool_has(tool, &option_diff);
	const struct result_options options = {
		.limit = (size_t)argument_number(tool, &option_top, 0, LONG_MAX, LONG_MAX),
		.by_key = tool_has(tool, &option_ordered),
		.has_header = tool_has(tool, &option_header),
		.is_diff = is_diff,
	};
	const struct decimal percent = allowed_growth(tool);
	struct group_by group_by;
	struct results results;

	group_by_init(&group_by, tool, tool_option(tool, &option_key),
		tool_option(tool, &option_weight), is_diff ? 2 : 1);
	read_inputs(tool, &group_by, is_diff);
	if (tool_has(tool, &option_scale))
		totals_equalize(&group_by);

	const bool is_exceeded = tool_has(tool, &option_max) && totals_exceed(&group_by, percent);

	results_make(&results, &group_by, options);
	if (tool_has(tool, &option_pretty))
		print_chart(&tool->sink, &results);
	else
		print_rows(&tool->sink, &results);
	results_free(&results);
	group_by_free(&group_by);

	const int status = tool_finish(tool);

	return status == STATUS_OK && is_exceeded ? STATUS_EXCEEDED : status;
}
