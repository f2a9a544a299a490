#include <stdio.h>
#include <time.h>

#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/check.h"

struct fact {
	struct text key;
	struct value value;
};

static struct value
fact_value(const void *record, size_t)
{
	const struct fact *const fact = record;

	return fact->value;
}

static const struct column_def columns[] = {
	{ COL_KEY, DEFAULT, "the name of a fact", MEMBER(fact, key) },
	{ COL_VALUE, DEFAULT, "its value", COMPUTED(fact_value) },
	{},
};

static const struct command command = {
	.name = "qt-info",
	.summary = "Check a trace, and print its header, totals and extent.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-info trace",
	.options = { &option_columns, &option_header, &option_compress },
	.row_types = { { .columns = columns } },
};

static void
print(struct output *output, const char *key, struct value value)
{
	output_row(output, &(struct fact){ text_of(key), value });
}

static void
print_header(struct output *output, const struct qt_header *header)
{
	const time_t seconds = (time_t)(header->start_microseconds / 1000000);
	char date[32];
	struct tm parts;
	const bool has_date = header->start_microseconds != NUMBER_NONE &&
		gmtime_r(&seconds, &parts) != nullptr &&
		strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%SZ", &parts) > 0;

	print(output, "version", value_number(header->version));
	print(output, "header", value_string(header->has_totals ? "post-processed" : "raw"));
	print(output, "started", has_date ? value_string(date) : value_none());
	print(output, "elapsed_us", value_number(header->elapsed_microseconds));
}

static void
print_totals(struct output *output, const struct qt_check *check)
{
	print(output, "static_blocks", value_number(check->totals.static_blocks));
	print(output, "static_insns", value_number(check->totals.static_insns));
	print(output, "blocks", value_number(check->totals.blocks));
	print(output, "insns", value_number(check->totals.insns));
	print(output, "cycles", value_number(check->cycles));
	print(output, "end_time", value_number(check->end_time));
	print(output, "pids", value_number(check->totals.pids));
	print(output, "first_unused_pid", value_number(check->totals.first_unused_pid));
}

static void
print_of_stream(struct output *output, enum qt_stream stream, const char *key, struct value value)
{
	char full_key[32];

	(void)snprintf(full_key, sizeof(full_key), "%s.%s", qt_stream_name(stream), key);
	print(output, full_key, value);
}

static void
print_read_state(struct output *output, const struct qt_trace *trace, enum qt_stream stream)
{
	const struct qt_read_state *const read_state = qt_read_state(trace, stream);

	print_of_stream(output, stream, "state", value_string(qt_check_state(trace, stream)));
	if (!qt_has_stream(trace, stream))
		return;
	print_of_stream(output, stream, "count",
		value_number(
			stream == QT_STREAM_STATIC ? qt_code_count(trace) : read_state->records));
	if (stream != QT_STREAM_STATIC && stream != QT_STREAM_DEXLIST)
		print_of_stream(output, stream, "last_time",
			read_state->records > 0 ? value_number(read_state->last_time) :
						  value_none());
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open(argument_input(tool), &tool->report));
	struct qt_check check;

	if (!qt_check(trace, &check))
		tool_stop(tool);

	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);

	print_header(output, qt_header(trace));
	print_totals(output, &check);
	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT; stream++)
		print_read_state(output, trace, stream);

	output_close(output);
	qt_close(trace);
	return tool_finish(tool);
}
