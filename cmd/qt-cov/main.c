#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/records.h"
#include "reports.h"

static const struct column_def columns[] = {
	{ COL_FILE, DEFAULT, "the source file", MEMBER(qt_covered_line, file) },
	{ COL_LINE, DEFAULT, "a line of it that has code", MEMBER(qt_covered_line, line) },
	{ COL_COUNT, DEFAULT, "how often its most-run instruction ran",
		MEMBER(qt_covered_line, count) },
	{ COL_INSNS, DEFAULT, "how often all its instructions did",
		MEMBER(qt_covered_line, insns) },
	{ COL_SYMBOL, EXTRA, "the function of that instruction", MEMBER(qt_covered_line, symbol) },
	{},
};

static const struct tool_option option_binaries = { 'e', "exe", "GLOB",
	"cover these binaries, by path or base name, and not the programs", OPTION_LINES };
static const struct tool_option option_lcov = { LONG_ONLY, "lcov", nullptr,
	"write a tracefile of lcov, for genhtml", 0 };
static const struct tool_option option_pretty = { 'P', "pretty", nullptr,
	"print for people: the source text, annotated", 0 };

static const struct command command = {
	.name = "qt-cov",
	.summary = "Print how often each source line ran in a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-record ./prog >/dev/null; qt-cov -P trace.qtz",
	.options = { &option_binaries, &option_columns, &option_header, &option_kernel,
		&option_lcov, &option_mangled, &option_pids, &option_pretty, &option_root,
		&option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

static void
print_rows(struct tool *tool, const struct qt_coverage *coverage)
{
	struct output *const output = tool_output(tool, 0);

	for (size_t i = 0; i < coverage->lines.count; i++)
		output_row(output, &coverage->lines.at[i]);
	output_close(output);
}

/* In seconds. The emulator's guest was built elsewhere, so the times of its sources say nothing. */
static uint64_t
time_of_recording(const struct qt_trace *trace)
{
	return qt_has_kernel(qt_target(trace)) ? UINT64_MAX :
						 qt_header(trace)->start_microseconds / 1'000'000;
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const bool is_lcov = tool_has(tool, &option_lcov);
	const bool is_pretty = tool_has(tool, &option_pretty);
	const char *const globs = tool_option(tool, &option_binaries);
	const struct qt_symbol_options options = {
		.root = tool_option(tool, &option_root),
		.kernel = tool_option(tool, &option_kernel),
		/* lcov ends a name at a comma, and demangles by itself. */
		.flags = SYM_LINES | (is_lcov || tool_has(tool, &option_mangled) ? SYM_MANGLED : 0),
	};

	if (is_lcov + is_pretty +
			(tool_has(tool, &option_columns) || tool_has(tool, &option_header)) >
		1)
		tool_fail(tool,
			"--lcov and --pretty do not go together, or with --fields or --header");

	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_locator *const locator = tool_require(
		tool, qt_locator_open(trace, &options, &tool->report));
	struct qt_coverage coverage;

	if (!qt_coverage_read(&coverage, trace, locator, globs, &tool->selection))
		tool_stop(tool);
	if (is_lcov)
		print_lcov(&tool->sink, &coverage);
	else if (is_pretty)
		print_annotated(tool, &coverage, time_of_recording(trace));
	else
		print_rows(tool, &coverage);

	qt_locator_warn(locator, (struct sym_total){ coverage.insns, "instruction", "line" });
	if (coverage.lines.count == 0)
		report_add(&tool->report, STATUS_FAILED, "%s: %s", argument_input(tool),
			coverage.insns > 0 ?
				"no source lines to cover; a binary must be the one that ran, built with -g" :
				"no code ran in the binaries to cover; see -e");
	qt_coverage_free(&coverage);
	qt_locator_close(locator);
	qt_close(trace);
	return tool_finish(tool);
}
