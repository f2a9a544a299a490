#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/model/methods.h"

static struct value
event_name(const void *record, size_t)
{
	const struct qt_method_event *const event = record;

	return value_string(qt_call_name(&event->call));
}

static struct value
method_file(const void *record, size_t)
{
	const struct qt_method_event *const event = record;

	if (event->method->is_native)
		return value_none();
	return event->method->object.length > 0 ? value_text(event->method->object) :
						  value_unknown();
}

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, "when the method was entered or left, in cycles",
		MEMBER(qt_method_event, call.time) },
	{ COL_PID, DEFAULT, "the thread", MEMBER(qt_method_event, call.pid) },
	{ COL_ADDR, DEFAULT, "the address of the bytecode, or of a native function",
		ADDRESS(qt_method_event, call.address) },
	{ COL_EVENT, DEFAULT, "enter, exit or unwind, after native- for a native method",
		COMPUTED(event_name) },
	{ COL_DEPTH, DEFAULT, "how many methods of the thread are open below it",
		MEMBER(qt_method_event, depth) },
	{ COL_METHOD, DEFAULT, "its class, name and signature, from qtrace.dexlist",
		VIA(qt_method_event, method, name) },
	{ COL_OBJECT, EXTRA, "the mapped file that holds the bytecode", COMPUTED(method_file) },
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
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);
	const struct qt_method_event *event;

	while ((event = qt_methods_step(methods, tool->selection.time.to)) != nullptr)
		if (is_selected(&tool->selection, &event->call))
			output_row(output, event);

	output_close(output);
	if (layout_has(&tool->layout, COL_METHOD))
		qt_methods_warn(methods);
	qt_methods_close(methods);
	qt_threads_close(threads);
	qt_close(trace);
	return tool_finish(tool);
}
