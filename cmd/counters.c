#include "base/clock.h"
#include "counters/sampler.h"
#include "counters/survey.h"
#include "draw/dashboard.h"
#include "rows/output.h"
#include "rows/samples.h"

/* In microseconds. */
#define SHORTEST_INTERVAL 100
#define LONGEST_INTERVAL (UINT64_C(1000000) * 1000000)
#define LIVE_INTERVAL 1000000

/* clang-format off */
#define TIME_COLUMN { COL_TIME, SAMPLED, 0, "with -i: microseconds since the first sample" }
#define CLOSING_COLUMNS \
	{ COL_DELTA, SAMPLED, 0, "with -i: the change since the sample before" }, \
	{ COL_KIND, EXTRA, 0, "counter, histogram, constant, monotonic, sparse and so on" }, \
	{ COL_SOURCE, EXTRA, 0, "the file or pid" }, \
	{ COL_EPOCH, EXTRA, 0, "when it was read, in microseconds since 1970" }
/* clang-format on */

static const struct column_offer counter_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, 0, "the name as it is stored" },
	{ COL_VALUE, DEFAULT, 0, "a number or a string; the sum of a histogram, or over threads" },
	{ COL_UNIT, DEFAULT, 0, "bytes, ticks, events, hertz, string, count or ms" },
	CLOSING_COLUMNS,
	{ COL_COUNT, EXTRA, 0, "how many samples a histogram has" },
	{ COL_SECONDS, EXTRA, 0, "a value in ticks or ms, as seconds" },
	{ COL_MAX, EXTRA, 0, "the largest value that one thread has" },
	{ 0 },
};

static const struct column_offer thread_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, 0, "the counter" },
	{ COL_SLOT, DEFAULT, 0, "the thread's slot, from 1" },
	{ COL_PID, DEFAULT, 0, "the last thread to have that slot" },
	{ COL_TGID, DEFAULT, 0, "its process" },
	{ COL_THREAD, DEFAULT, 0, "its name, until it exits" },
	{ COL_VALUE, DEFAULT, 0, "the slot's share" },
	{ COL_UNIT, DEFAULT, 0, "count or ms" },
	CLOSING_COLUMNS,
	{ COL_SECONDS, EXTRA, 0, "a value in ms, as seconds" },
	{ 0 },
};

static const struct column_offer bucket_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, 0, "the histogram" },
	{ COL_LOW, DEFAULT, 0, "the bucket's least value" },
	{ COL_HIGH, DEFAULT, 0, "the least value above it" },
	{ COL_COUNT, DEFAULT, 0, "its samples" },
	CLOSING_COLUMNS,
	{ 0 },
};

static const struct column_offer source_columns[] = {
	{ COL_PID, DEFAULT, 0, "a process that has the file" },
	{ COL_PROCESS, DEFAULT, 0, "its name" },
	{ COL_TYPE, DEFAULT, 0, "hsperfdata, pma, statstable or v8" },
	{ COL_SOURCE, DEFAULT, 0, "a path to read it by" },
	{ COL_FILE, EXTRA, 0, "its name as the process knows it" },
	{ COL_TEXT, EXTRA, 0, "the process's command line" },
	{ 0 },
};

static const struct column_offer no_columns[] = { { 0 } };

static const struct tool_option option_buckets = { 'B', "buckets", NULL,
	"print a row for each bucket of a .pma file", OPTION_LONG_ONLY };
static const struct tool_option option_changes = { 'c', "changes", NULL,
	"after the first sample, print only what has changed", 0 };
static const struct tool_option option_count = { 'n', "count", "COUNT",
	"stop after so many samples", 0 };
static const struct tool_option option_list = { 'l', "list", NULL,
	"list the sources on this machine, or of the given pids", 0 };
static const struct tool_option option_match = { 'e', "match", "GLOBS",
	"keep the names that match one of these, joined by commas", OPTION_LIST };
static const struct tool_option option_threads = { 'T', "threads", NULL,
	"print a row for each thread of a StatsTable", OPTION_LONG_ONLY };
static const struct tool_option option_watch = { 'w', "watch", NULL,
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
	.shapes = { { .offers = counter_columns }, { .letter = 'T', .offers = thread_columns },
		{ .letter = 'B', .offers = bucket_columns, .refused_options = "T" },
		{ .letter = 'w', .offers = no_columns, .refused_options = "BHTfz" },
		{ .letter = 'l', .offers = source_columns, .refused_options = "BTceinw" } },
};

static struct value
seconds_field(const struct reading *reading)
{
	const uint64_t per_second = snapshot_units_per_second(
		reading->snapshot, reading->counter->unit);
	int64_t nanoseconds;

	if (per_second == NUMBER_NONE)
		return value_none();
	if (per_second == NUMBER_UNKNOWN ||
		!to_nanoseconds(reading->value, (int64_t)per_second, &nanoseconds))
		return value_unknown();
	return value_fixed(nanoseconds, 9);
}

static struct value
reading_field(const void *record, enum column column)
{
	const struct reading *const reading = record;
	const struct counter *const counter = reading->counter;
	const bool is_string = counter->unit == UNIT_STRING;

	switch (column) {
	case COL_TIME:
		return value_number(reading->time);
	case COL_NAME:
		return value_text(counter->name);
	case COL_VALUE:
		return is_string ? value_text(counter->stored) : value_signed(reading->value);
	case COL_UNIT:
		return value_string(counter_unit_name(counter->unit));
	case COL_DELTA:
		return reading->has_delta && !is_string ? value_signed(reading->delta) :
							  value_none();
	case COL_KIND:
		return value_string(counter->kind);
	case COL_SOURCE:
		return value_string(reading->source->name);
	case COL_EPOCH:
		return value_number(reading->epoch);
	case COL_COUNT:
		return counter->is_histogram ? value_signed(reading->samples) : value_none();
	case COL_SECONDS:
		return seconds_field(reading);
	case COL_MAX:
		return counter->is_per_thread ? value_signed(counter_largest_cell(counter)) :
						value_none();
	case COL_SLOT:
		return value_signed(reading->part.first + 1);
	case COL_PID:
		return value_signed(reading->snapshot->threads[reading->part.first].tid);
	case COL_TGID:
		return value_signed(reading->snapshot->threads[reading->part.first].pid);
	case COL_THREAD:
		return value_text(reading->snapshot->threads[reading->part.first].name);
	case COL_LOW:
		return value_signed(reading->part.first);
	case COL_HIGH:
		return value_signed((int64_t)reading->part.last + 1);
	default:
		return value_none();
	}
}

static struct value
source_field(const void *record, enum column column)
{
	const struct found_source *const source = record;

	switch (column) {
	case COL_PID:
		return value_number(source->pid);
	case COL_PROCESS:
		return value_text(source->process);
	case COL_TYPE:
		return value_string(source->family);
	case COL_SOURCE:
		return value_string(source->path);
	case COL_FILE:
		return value_string(source->name);
	default:
		return value_text(source->command);
	}
}

static void
print_source(void *output, const struct found_source *source)
{
	output_row(output, source_field, source);
}

static void
list_sources(struct tool *tool)
{
	struct output *const output = output_open(tool, 0);

	survey(tool->operands, tool->operand_count, print_source, output, &tool->report);
	output_close(output);
}

static void
print_samples(struct tool *tool, struct sampler *sampler, uint64_t interval)
{
	struct samples *const samples = samples_open(tool, interval);

	while (sampler_take(sampler)) {
		for (const struct reading *reading; (reading = sampler_next(sampler)) != NULL;)
			samples_row(samples, reading->stamp, reading_field, reading);
		samples_end(samples);
	}
	samples_close(samples);
}

/* The change of what the line's rate is of. The reading must have a delta. */
static int64_t
shown_delta(const struct reading *reading)
{
	const struct counter *const now = reading->counter;
	const struct counter *const before = reading->trend->before;

	if (now->is_histogram)
		return difference_of_32_bits(now->samples, before->samples);
	if (now->is_maximum)
		return counter_largest_cell(now) - counter_largest_cell(before);
	return reading->delta;
}

static struct measurement
measure(const struct reading *reading)
{
	const struct counter *const counter = reading->counter;
	const uint64_t per_second = snapshot_units_per_second(reading->snapshot, counter->unit);
	struct measurement measurement = {
		.time = reading->time,
		.group = reading->is_one_of_several ? path_base(text_of(reading->source->name)) :
						      text_of(""),
		.name = counter->name,
		.string = counter->unit == UNIT_STRING ? counter->stored : (struct text){ 0 },
		.value = counter->is_maximum ? counter_largest_cell(counter) : counter->value,
		.scale = counter->unit == UNIT_BYTES ? SCALE_BYTES : SCALE_PLAIN,
		.unit = counter_unit_name(counter->unit),
		.samples = counter->samples,
		.has_samples = counter->is_histogram,
		.delta = reading->has_delta ? shown_delta(reading) : 0,
		.has_delta = reading->has_delta,
		.is_changed = reading->trend->is_changed,
		.is_gauge = counter->is_gauge,
		.is_final = reading->source->is_finished,
	};

	if (per_second < NUMBER_NONE) {
		measurement.scale = SCALE_SECONDS;
		measurement.per_second = (double)per_second;
	}
	return measurement;
}

/* Sources that give only one sample stay on show until the user quits. */
static void
watch(struct tool *tool, struct sampler *sampler)
{
	struct dashboard *const dashboard = tool_require(
		tool, dashboard_open(tool_has(tool, 'c'), &tool->report));

	for (bool is_first = true; sampler_take(sampler); is_first = false) {
		dashboard_begin(dashboard);
		for (const struct reading *reading; (reading = sampler_next(sampler)) != NULL;) {
			const struct measurement measurement = measure(reading);

			dashboard_set(dashboard, (uintptr_t)reading->source,
				reading->counter->position, &measurement);
		}

		const uint64_t left = sampler_time_left(sampler);
		const bool stays = left != NUMBER_NONE ||
			(is_first && !tool_has(tool, 'n') && tool->report.status != STATUS_FAILED);

		if (!stays || !dashboard_show(dashboard, left))
			break;
	}
	dashboard_close(dashboard);
}

static struct sampling
sampling_of(struct tool *tool)
{
	const char *const interval = tool_option(tool, 'i');
	const char *const count = tool_option(tool, 'n');
	struct sampling sampling = { .globs = tool_option(tool, 'e'),
		.changes_only = tool_has(tool, 'c') };

	if (tool_has(tool, 'w'))
		sampling = (struct sampling){ .globs = sampling.globs, .interval = LIVE_INTERVAL };
	if (interval != NULL &&
		(!parse_duration(text_of(interval), "s", &sampling.interval) ||
			sampling.interval < SHORTEST_INTERVAL ||
			sampling.interval > LONGEST_INTERVAL))
		tool_fail(tool, "-i %s: give seconds from 0.0001 to 1000000, or as in 250ms",
			interval);
	if (count != NULL &&
		(!parse_decimal(text_of(count), &sampling.count) || sampling.count == 0))
		tool_fail(tool, "-n %s: give a number of samples, from 1", count);
	if (sampling.interval == 0 && (count != NULL || sampling.changes_only))
		tool_fail(
			tool, "-%c needs an interval; give -i SECONDS", count != NULL ? 'n' : 'c');
	if (tool_has(tool, 'T') || tool_has(tool, 'B'))
		sampling.parts = tool_has(tool, 'T') ? PARTS_THREADS : PARTS_BUCKETS;
	return sampling;
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);

	if (tool_has(tool, 'l')) {
		list_sources(tool);
		return tool_finish(tool);
	}

	const struct sampling sampling = sampling_of(tool);

	if (tool->operand_count == 0) {
		tool_refuse_terminal(tool);
		tool->operands[tool->operand_count++] = "-";
	}

	struct sampler *const sampler = tool_require(
		tool, sampler_open(tool->operands, tool->operand_count, &sampling, &tool->report));

	if (tool_has(tool, 'w'))
		watch(tool, sampler);
	else
		print_samples(tool, sampler, sampling.interval);
	sampler_close(sampler);
	return tool_finish(tool);
}
