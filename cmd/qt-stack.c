#include "cli/arguments.h"
#include "qtrace/stack/call_events.h"
#include "tsv/write/output.h"
#include "tsv/write/stack_formatter.h"

static const struct column_def interval_columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the stretch started, in cycles; called first under -s" },
	{ COL_PID, DEFAULT, 0, "the thread that ran it" },
	{ COL_ADDR, DEFAULT, QT_INTERVAL_ADDRESSES, "the address of its first block" },
	{ COL_CYCLES, DEFAULT, 0, "how long it lasted" },
	{ COL_STACK, DEFAULT, 0, "the functions and Java methods, from the outermost" },
	{ COL_COUNT, EXTRA, 0, "how many stretches the row stands for; a default under -s" },
	{ COL_TGID, EXTRA, 0, "the thread's process" },
	{},
};

static const struct column_def event_columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the stack changed, in cycles; called first under -s" },
	{ COL_PID, DEFAULT, 0, "the thread" },
	{ COL_ADDR, DEFAULT, 0, "where it went on" },
	{ COL_EVENT, DEFAULT, 0, "enter or exit" },
	{ COL_DEPTH, DEFAULT, 0, "how many frames are under this one" },
	{ COL_SYMBOL, DEFAULT, 0, "the function or Java method" },
	{ COL_COUNT, EXTRA, 0, "how many events the row stands for; a default under -s" },
	{ COL_TGID, EXTRA, 0, "the thread's process" },
	{},
};

static const struct tool_option option_events = { 'e', "events", nullptr,
	"print the entries into functions and the exits instead", OPTION_LONG_ONLY };
static const struct tool_option option_mark = { 'M', "mark", nullptr,
	"end the kernel's frames in _[k], which flame graphs colour", OPTION_LONG_ONLY };

static const struct command command = {
	.name = "qt-stack",
	.summary = "Print the call stacks of a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-stack -s -f stack,cycles -r root -K vmlinux trace | flame >cpu.svg",
	.options = { &option_addresses, &option_events, &option_columns, &option_header,
		&option_kernel, &option_mangled, &option_mark, &option_pids, &option_root,
		&option_shard, &option_sum, &option_time, &option_compress },
	.row_types = { { .columns = interval_columns },
		{ .letter = 'e', .columns = event_columns } },
};

struct interval_rows {
	struct stack_formatter *formatter;
	const struct qt_interval_batch *batch;
};

struct event_rows {
	const struct qt_intervals *intervals;
	const struct qt_call_events *call_events;
	const struct qt_call_event_batch *batch;
};

static struct value
common_field(const struct qt_thread *thread, enum column column)
{
	if (column == COL_COUNT)
		return value_number(1);
	if (thread == nullptr)
		return value_unknown();
	return value_number(column == COL_PID ? thread->pid : thread->tgid);
}

static struct value
interval_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct interval_rows *const rows = row->source;
	const struct qt_interval_batch *const intervals = rows->batch;

	switch (column) {
	case COL_TIME:
		return value_number(intervals->times[row->index]);
	case COL_ADDR:
		return value_address(intervals->addresses[row->index]);
	case COL_CYCLES:
		return value_number(intervals->cycles[row->index]);
	case COL_STACK:
		return value_stack(rows->formatter, intervals->stacks[row->index]);
	default:
		return common_field(intervals->thread, column);
	}
}

static struct value
event_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct event_rows *const rows = row->source;
	const struct qt_call_event call_event = qt_call_event_of(
		rows->call_events, rows->batch->items[row->index]);

	switch (column) {
	case COL_TIME:
		return value_number(rows->batch->times[row->index]);
	case COL_ADDR:
		return value_address(call_event.address);
	case COL_EVENT:
		return value_string(call_event.direction == QT_ENTERS ? "enter" : "exit");
	case COL_DEPTH:
		return value_number(call_event.depth);
	case COL_SYMBOL:
		return value_text(qt_intervals_frame_name(rows->intervals, call_event.frame));
	default:
		return common_field(rows->batch->thread, column);
	}
}

static void
print_intervals(
	struct output *output, struct qt_intervals *reader, struct stack_formatter *formatter)
{
	const struct qt_interval_batch *intervals;

	for (uint32_t generation = 0; (intervals = qt_intervals_next(reader)) != nullptr;
		generation = intervals->generation) {
		const struct batch batch = {
			.count = intervals->count,
			.series = { { COL_TIME, intervals->times },
				{ COL_CYCLES, intervals->cycles } },
			.shared = { COL_PID, COL_TGID },
			.scope = intervals->state,
			.items = intervals->lacks_cycles ? nullptr : intervals->items,
			.variant = intervals->generation,
			.field = interval_field,
			.source = &(struct interval_rows){ formatter, intervals },
		};

		if (intervals->generation != generation)
			stack_formatter_restart(formatter);
		output_batch(output, &batch);
	}
}

static void
print_events(struct output *output, struct qt_intervals *intervals, struct range addresses)
{
	struct qt_call_events *const reader = qt_call_events_open(intervals, addresses);
	const struct qt_call_event_batch *call_events;

	while ((call_events = qt_call_events_next(reader)) != nullptr) {
		const struct batch batch = {
			.count = call_events->count,
			.series = { { COL_TIME, call_events->times } },
			.shared = { COL_PID, COL_TGID },
			.scope = call_events->state,
			.items = call_events->items,
			.field = event_field,
			.source = &(struct event_rows){ intervals, reader, call_events },
		};

		output_batch(output, &batch);
	}
	qt_call_events_close(reader);
}

static struct qt_intervals *
open_intervals(struct tool *tool, struct qt_trace *trace, struct qt_locator *locator)
{
	/* Until it prints them, -s knows stacks by their ids alone. */
	const bool keeps_stacks = tool_has(tool, 's') && layout_has(&tool->layout, COL_STACK);
	const unsigned flags = tool->layout.needs | (keeps_stacks ? 0 : QT_INTERVAL_FORGET) |
		(tool_has(tool, 'M') ? QT_INTERVAL_MARK_KERNEL : 0);

	qt_narrow_to_shard(trace, &tool->selection);

	struct selection of_blocks = tool->selection;

	if (tool_has(tool, 'e'))
		of_blocks.address = RANGE_ALL;
	return tool_require(tool, qt_intervals_open(trace, locator, flags, &of_blocks));
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const struct qt_symbol_options options = {
		.root = tool_option(tool, 'r'),
		.kernel = tool_option(tool, 'K'),
		.flags = tool_has(tool, 'm') ? SYM_MANGLED : 0,
	};
	struct qt_trace *const trace = tool_require(
		tool, qt_open(argument_input(tool), &tool->report));
	struct qt_locator *const locator = tool_require(
		tool, qt_locator_open(trace, &options, &tool->report));
	struct qt_intervals *const reader = open_intervals(tool, trace, locator);
	struct stack_formatter *const formatter = stack_formatter_open(
		qt_intervals_tree(reader), qt_intervals_frame_name, reader);
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);

	if (layout_has_place(&tool->layout))
		output_keep_scopes_apart(output, qt_intervals_state_is_over, reader);
	if (tool_has(tool, 'e'))
		print_events(output, reader, tool->selection.address);
	else
		print_intervals(output, reader, formatter);

	output_close(output);
	qt_intervals_warn(reader);
	stack_formatter_close(formatter);
	qt_intervals_close(reader);
	qt_locator_close(locator);
	qt_close(trace);
	return tool_finish(tool);
}
