#include <unistd.h>

#include "cli/rows.h"
#include "columns.h"
#include "v8/inputs.h"

constexpr int KIND_COUNTS = V8_EVENT_KINDS;

static const struct tool_option option_source_map = { 'S', "source-map", "[SCRIPT=]MAP",
	"take a script's original names from this source map", OPTION_LINES };

static const struct command command = {
	.name = "v8log",
	.summary = "Print one kind of record from V8 logs, or count them all.",
	.operands = "[KIND] [LOG...]",
	.most_operands = SIZE_MAX,
	.example = "v8log -H deopt v8.log | tally -k location,reason -n 10",
	.options = { &option_addresses, &option_columns, &option_header, &option_no_source_maps, &option_root, &option_source_map, &option_real_time,
		&option_compress },
	.row_types = {
		[V8_EVENT_CODE] = { .name = "code", .columns = code_columns },
		[V8_EVENT_DEOPT] = { .name = "deopt", .columns = deopt_columns },
		[V8_EVENT_IC] = { .name = "ic", .columns = ic_columns },
		[V8_EVENT_MAP] = { .name = "map", .columns = map_columns },
		[V8_EVENT_FUNCTION] = { .name = "function", .columns = function_columns, .conflicts = { &option_addresses } },
		[V8_EVENT_TIMER] = { .name = "timer", .columns = timer_columns, .conflicts = { &option_addresses } },
		[V8_EVENT_SCRIPT] = { .name = "script", .columns = script_columns, .conflicts = { &option_addresses } },
		[V8_EVENT_LIBRARY] = { .name = "library", .columns = library_columns, .conflicts = { &option_addresses, &option_real_time } },
		[KIND_COUNTS] = { .name = "no KIND", .columns = kind_count_columns, .conflicts = { &option_addresses, &option_real_time } },
	},
};

static void
print_events(
	struct tool *tool, struct v8_inputs *inputs, struct v8_log *log, enum v8_event_kind kind)
{
	struct v8_events *const events = v8_events_open(
		log, kind, &tool->selection, tool->layout.needs & NEEDS_SHAPES);
	struct output *const output = tool_output(tool, V8_ADDRESS_DIGITS);
	struct event_row row;

	do {
		sink_flush_before_waiting(&tool->sink, inputs->cursor.input);
		v8_log_begin(log, inputs);
		row.log_name = inputs->path;
		while (v8_events_next(events, &row.event))
			output_row(output, &row);
		v8_log_end(log);
	} while (v8_inputs_next(inputs));
	output_close(output);
	v8_events_close(events);
}

static void
print_kind_counts(struct tool *tool, struct v8_inputs *inputs, struct v8_log *log)
{
	struct output *const output = tool_output(tool, V8_ADDRESS_DIGITS);
	struct table counts;
	struct v8_record record;

	table_init(&counts, sizeof(uint64_t));
	do {
		v8_log_begin(log, inputs);
		while (v8_log_next(log, &record))
			++*(uint64_t *)table_get(&counts, record.kind);
		v8_log_end(log);
	} while (v8_inputs_next(inputs));
	for (uint32_t id = 0; (id = table_next(&counts, id)) != 0;)
		output_row(output,
			&(struct kind_count){
				table_key(&counts, id), *(uint64_t *)table_value(&counts, id) });
	output_close(output);
	table_free(&counts);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const first = tool->operand_count > 0 ? tool->operands[0] : "-";
	const enum v8_event_kind kind = v8_event_kind_named(first);
	const bool has_kind = kind != V8_EVENT_KINDS;
	struct v8_inputs inputs = { .paths = tool->operands + has_kind,
		.count = tool->operand_count - has_kind,
		.report = &tool->report,
		.content = V8_CONTENT_LOG };

	if (!has_kind && strpbrk(first, "-./") == nullptr && access(first, F_OK) != 0)
		tool_fail(tool,
			"%s: No such file, and no KIND; the kinds are code, deopt, ic, map, "
			"function, timer, script and library",
			first);
	tool_choose_row_type(tool, kind);
	if (inputs.count == 0)
		tool_refuse_terminal(tool);
	if (!v8_inputs_next(&inputs))
		return tool_finish(tool);

	const struct v8_options options = { .root = tool_option(tool, &option_root),
		.wants_source_maps = kind <= V8_EVENT_MAP &&
			!tool_has(tool, &option_no_source_maps),
		.wants_lines = kind == V8_EVENT_IC || kind == V8_EVENT_MAP,
		.wants_sources = tool->layout.needs & NEEDS_SOURCES };
	struct v8_log *const log = v8_log_open(&options, &tool->report);

	if (tool_has(tool, &option_source_map) &&
		!v8_binaries_add_maps(&log->binaries, tool_option(tool, &option_source_map)))
		tool_stop(tool);
	if (has_kind)
		print_events(tool, &inputs, log, kind);
	else
		print_kind_counts(tool, &inputs, log);
	v8_log_close(log);
	return tool_finish(tool);
}
