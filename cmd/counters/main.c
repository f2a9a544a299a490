#include "base/clock.h"
#include "cli/arguments.h"
#include "cli/rows.h"
#include "columns.h"
#include "tsv/write/sample_writer.h"
#include "watch.h"

/* In microseconds. */
constexpr uint64_t SHORTEST_INTERVAL = 100;
constexpr uint64_t LONGEST_INTERVAL = UINT64_C(1000000) * 1000000;
constexpr uint64_t LIVE_INTERVAL = 1000000;

static const struct column_def no_columns[] = { {} };

static const struct tool_option option_buckets = { LONG_ONLY, "buckets", nullptr,
	"print a row for each bucket of a .pma file", 0 };
static const struct tool_option option_changes = { 'c', "changes", nullptr,
	"after the first sample, print only what has changed", 0 };
static const struct tool_option option_count = { 'n', "count", "COUNT",
	"stop after so many samples", 0 };
static const struct tool_option option_list = { 'l', "list", nullptr,
	"list the sources on this machine, or of the given pids", 0 };
static const struct tool_option option_match = { 'e', "match", "GLOBS",
	"keep the names that match one of these, joined by commas", OPTION_LIST };
static const struct tool_option option_threads = { LONG_ONLY, "threads", nullptr,
	"print a row for each thread of a StatsTable", 0 };
static const struct tool_option option_watch = { 'w', "watch", nullptr,
	"show a live table with rates and sparklines", 0 };

static const struct command command = {
	.name = "counters",
	.summary = "Print or watch the shared-memory counters of a JVM, V8 or Chromium.",
	.operands = "[FILE|PID...]",
	.most_operands = SIZE_MAX,
	.example = "counters -i 0.1 -n 3 -e 'sun.gc.*.used' jvm.hsperf",
	.options = { &option_buckets, &option_changes, &option_match, &option_columns,
		&option_header, &option_interval, &option_list, &option_count, &option_threads,
		&option_watch, &option_compress },
	.row_types = { { .columns = counter_columns },
		{ .option = &option_threads, .columns = thread_columns },
		{ .option = &option_buckets,
			.columns = bucket_columns,
			.conflicts = { &option_threads } },
		{ .option = &option_watch,
			.columns = no_columns,
			.conflicts = { &option_buckets, &option_header, &option_threads,
				&option_columns, &option_compress } },
		{ .option = &option_list,
			.columns = source_columns,
			.conflicts = { &option_buckets, &option_threads, &option_changes,
				&option_match, &option_interval, &option_count, &option_watch } } },
};

static void
print_source(void *output, const struct found_source *source)
{
	output_row(output, source);
}

static void
list_sources(struct tool *tool)
{
	struct output *const output = tool_output(tool, 0);

	discover_sources(tool->operands, tool->operand_count, print_source, output, &tool->report);
	output_close(output);
}

static void
print_samples(struct tool *tool, struct sampler *sampler, uint64_t interval)
{
	struct sample_writer *const samples = sample_writer_open(
		tool_row_format(tool, 0), interval);

	while (sampler_take(sampler)) {
		for (const struct reading *reading; (reading = sampler_next(sampler)) != nullptr;)
			sample_writer_row(samples, reading->version, reading);
		sample_writer_end(samples);
		tool_tell(tool);
	}
	sample_writer_close(samples);
}

static struct sampling
sampling_of(struct tool *tool)
{
	const char *const interval = tool_option(tool, &option_interval);
	const char *const count = tool_option(tool, &option_count);
	struct sampling sampling = { .globs = tool_option(tool, &option_match),
		.changes_only = tool_has(tool, &option_changes) };

	if (tool_has(tool, &option_watch))
		sampling = (struct sampling){ .globs = sampling.globs, .interval = LIVE_INTERVAL };
	if (interval != nullptr &&
		(!parse_duration(text_of(interval), "s", &sampling.interval) ||
			sampling.interval < SHORTEST_INTERVAL ||
			sampling.interval > LONGEST_INTERVAL))
		tool_fail(tool, "-i %s: give seconds from 0.0001 to 1000000, or as in 250ms",
			interval);
	if (count != nullptr &&
		(!parse_decimal(text_of(count), &sampling.count) || sampling.count == 0))
		tool_fail(tool, "-n %s: give a number of samples, from 1", count);
	if (sampling.interval == 0 && (count != nullptr || sampling.changes_only))
		tool_fail(tool, "-%c needs an interval; give -i SECONDS",
			count != nullptr ? 'n' : 'c');
	if (tool_has(tool, &option_threads) || tool_has(tool, &option_buckets))
		sampling.parts = tool_has(tool, &option_threads) ? PARTS_THREADS : PARTS_BUCKETS;
	return sampling;
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);

	if (tool_has(tool, &option_list)) {
		list_sources(tool);
		return tool_finish(tool);
	}

	const struct sampling sampling = sampling_of(tool);

	arguments_require_inputs(tool, false);

	struct sampler *const sampler = tool_require(
		tool, sampler_open(tool->operands, tool->operand_count, &sampling, &tool->report));

	if (tool_has(tool, &option_watch))
		watch(sampler, tool_has(tool, &option_changes), tool_has(tool, &option_count),
			&tool->report);
	else
		print_samples(tool, sampler, sampling.interval);
	sampler_close(sampler);
	return tool_finish(tool);
}
