#include "cli/arguments.h"
#include "qtrace/model/methods.h"
#include "tsv/write/output.h"

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the method was entered or left, in cycles" },
	{ COL_PID, DEFAULT, 0, "the thread" },
	{ COL_ADDR, DEFAULT, 0, "the address of the bytecode, or of a native function" },
	{ COL_EVENT, DEFAULT, 0, "enter, exit or unwind, after native- for a native method" },
	{ COL_DEPTH, DEFAULT, 0, "how many methods of the thread are open below it" },
	{ COL_METHOD, DEFAULT, 0, "its class, name and signature, from qtrace.dexlist" },
	{ COL_OBJECT, EXTRA, 0, "the mapped file that holds the bytecode" },
	{},
};

static const struct command command = {
	.name = "qt-method",
	.summary = "Print the entries and exits of Dalvik methods in an emulator trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-method -H dalvik | tally -k method,event",
	.options = { &option_addresses, &option_columns, &option_header, &option_pids,
		&option_shard, &option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

static struct value
event_field(const void *record, enum column column)
{
	const struct qt_method_event *const event = record;

	switch (column) {
	case COL_TIME:
		return value_number(event->call.time);
	case COL_PID:
		return value_number(event->call.pid);
	case COL_ADDR:
		return value_address(event->call.address);
	case COL_EVENT:
		return value_string(qt_call_name(&event->call));
	case COL_DEPTH:
		return value_number(event->depth);
	case COL_METHOD:
		return value_text(event->method->name);
	case COL_OBJECT:
		if (event->method->is_native)
			return value_none();
		return event->method->object.length > 0 ? value_text(event->method->object) :
							  value_unknown();
	default:
		return value_none();
	}
}

static bool
is_selected(const struct selection *selection, const struct qt_call *call)
{
	return range_holds(selection->time, call->time) && selects_pid(selection, call->pid) &&
		selects_address(selection, call->address);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_threads *const threads = tool_require(
		tool, qt_threads_open(trace, QT_FORGET_THE_DEAD));
	struct qt_methods *const methods = tool_require(tool, qt_methods_open(trace, threads));
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);
	const struct qt_method_event *event;

	while ((event = qt_methods_step(methods, tool->selection.time.to)) != nullptr)
		if (is_selected(&tool->selection, &event->call))
			output_row(output, event_field, event);

	output_close(output);
	if (layout_has(&tool->layout, COL_METHOD))
		qt_methods_warn(methods);
	qt_methods_close(methods);
	qt_threads_close(threads);
	qt_close(trace);
	return tool_finish(tool);
}
