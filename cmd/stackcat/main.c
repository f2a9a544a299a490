#include <unistd.h>

#include "cli/arguments.h"
#include "events.h"
#include "profile/folded.h"
#include "render/export.h"
#include "rows.h"

static const struct column_def no_columns[] = { {} };

static const struct tool_option option_folded = { LONG_ONLY, "folded", nullptr,
	"write folded stacks for speedscope and flamegraph.pl", 0 };
static const struct tool_option option_libraries = { LONG_ONLY, "libraries", nullptr,
	"put its library before each frame of perf's", 0 };
static const struct tool_option option_mark = { LONG_ONLY, "mark", nullptr,
	"mark perf's kernel, inlined and JIT frames", 0 };
static const struct tool_option option_match = { 'e', "match", "GLOBS",
	"keep these events or maps, instead of the first", OPTION_LIST };
static const struct tool_option option_no_process = { LONG_ONLY, "no-process", nullptr,
	"do not start perf's stacks with the thread's name", 0 };
static const struct tool_option option_pprof = { LONG_ONLY, "pprof", nullptr,
	"write a profile for go tool pprof", 0 };
static const struct tool_option option_weight = { 'w', "weight", "FIELD",
	"period, to count perf's events; or the weight field of rows", 0 };

static const struct command command = {
	.name = "stackcat",
	.summary = "Print the stacks of perf script, bpftrace or dtrace, or convert folded stacks.",
	.operands = "[FILE...]",
	.most_operands = SIZE_MAX,
	.example = "stackcat perf.txt | flame >cpu.svg",
	.options = { &option_match, &option_columns, &option_folded, &option_header,
		&option_libraries, &option_mark, &option_no_process, &option_pprof, &option_sum,
		&option_weight, &option_compress },
	.row_types = { { .columns = sample_columns },
		{ .option = &option_folded,
			.columns = no_columns,
			.conflicts = { &option_columns, &option_header } },
		{ .option = &option_pprof,
			.columns = no_columns,
			.conflicts = { &option_columns, &option_folded, &option_header,
				&option_compress } } },
};

struct run {
	struct tool *tool;
	struct profile profile;
	struct sample_options options;
	struct event_filter events;
	struct sample_rows rows;
	bool is_merging; /* samples go to the profile, not straight to rows */
};

static uint32_t
number_frame(void *profile, struct text name)
{
	return name.bytes != nullptr ? profile_frame(profile, name) : FRAME_UNKNOWN;
}

static void
read_samples(struct run *run, const struct cursor *cursor, enum stack_text kind)
{
	struct tool *const tool = run->tool;
	const char *const weight = tool_option(tool, &option_weight);
	const bool is_by_period = weight != nullptr && column_named(text_of(weight)) == COL_PERIOD;
	const char *const name = input_name(cursor->input);

	if (weight != nullptr && !is_by_period && column_named(text_of(weight)) != COL_COUNT)
		tool_fail(
			tool, "-w %s: the samples of %s have only count and period", weight, name);
	sink_flush_before_waiting(&tool->sink, cursor->input);

	struct samples *const samples = samples_open(cursor, kind, &run->options, &tool->report);

	for (const struct sample *next; (next = samples_next(samples)) != nullptr;) {
		struct sample sample = *next;

		if (!event_filter_keeps(&run->events, sample.event))
			continue;
		if (is_by_period && (sample.count = sample.period) >= NUMBER_NONE)
			tool_fail(tool, "%s: has no periods; give -F +period to perf script", name);
		if (!run->is_merging)
			sample_rows_add(&run->rows, &sample);
		else if (!profile_add(&run->profile, sample.stack, 0,
				 (struct decimal){ sample.count, 0 }))
			tool_fail(tool, "%s: the weights add up to more than 19 digits", name);
	}
	samples_close(samples);
}

static void
read_input(struct run *run, const char *path)
{
	struct report *const report = &run->tool->report;
	const struct folded_options options = { .weight = tool_option(run->tool, &option_weight) };
	struct cursor cursor;

	if (!cursor_open(&cursor, path, report))
		tool_stop(run->tool);

	const enum stack_text kind = samples_sniff(&cursor);

	if (kind != STACK_TEXT_OTHER)
		read_samples(run, &cursor, kind);
	else if (!folded_read(&run->profile, 0, &cursor, &options, report))
		tool_stop(run->tool);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const bool is_pprof = tool_has(tool, &option_pprof);
	const bool is_folded = tool_has(tool, &option_folded);
	struct run run = {
		.tool = tool,
		.options = { &run.profile.tree.stacks, number_frame, &run.profile,
			!tool_has(tool, &option_no_process), tool_has(tool, &option_mark),
			tool_has(tool, &option_libraries) },
		.events = { .globs = tool_option(tool, &option_match),
			.keeps_all = layout_has(&tool->layout, COL_EVENT) },
		.is_merging = is_pprof || is_folded ||
			(tool_has(tool, &option_sum) && sample_rows_fit_profile(&tool->layout)),
	};

	arguments_require_inputs(tool, false);
	if (is_pprof && isatty(STDOUT_FILENO))
		tool_fail(tool, "--pprof: will not write compressed data to a terminal");
	profile_init(&run.profile, 1);
	sample_rows_open(&run.rows, tool, &run.profile);
	for (size_t i = 0; i < tool->operand_count; i++)
		read_input(&run, tool->operands[i]);
	call_tree_finish(&run.profile.tree);
	if (is_pprof && run.profile.whole > INT64_MAX)
		tool_fail(tool, "--pprof: the weights add up to 2^63 or more");
	if (is_pprof)
		export_pprof(&run.profile, &tool->sink);
	else if (is_folded)
		export_folded(&run.profile, &tool->sink);
	else
		sample_rows_add_profile(&run.rows);
	sample_rows_close(&run.rows);
	event_filter_finish(&run.events, &tool->report);
	profile_free(&run.profile);
	return tool_finish(tool);
}
