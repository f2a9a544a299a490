#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/stack/call_events.h"
#include "tsv/write/stack_formatter.h"

struct interval_rows {
	struct stack_formatter *formatter;
	struct qt_interval_batch batch;
};

struct event_rows {
	const struct qt_intervals *intervals;
	const struct qt_call_events *reader;
	struct qt_call_event_batch batch;
};

static struct value
interval_address(const void *record, size_t index)
{
	const struct interval_rows *const rows = record;

	return value_address_or_mark(rows->batch.addresses[index]);
}

static struct value
interval_stack(const void *record, size_t index)
{
	const struct interval_rows *const rows = record;

	return value_stack(rows->formatter, rows->batch.stacks[index]);
}

static struct qt_call_event
event_at(const struct event_rows *rows, size_t index)
{
	return qt_call_event_of(rows->reader, rows->batch.items[index]);
}

static struct value
event_address(const void *record, size_t index)
{
	return value_address_or_mark(event_at(record, index).address);
}

static struct value
event_name(const void *record, size_t index)
{
	return value_string(event_at(record, index).direction == QT_ENTERS ? "enter" : "exit");
}

static struct value
event_depth(const void *record, size_t index)
{
	return value_number(event_at(record, index).depth);
}

static struct value
event_symbol(const void *record, size_t index)
{
	const struct event_rows *const rows = record;

	return value_text(qt_intervals_frame_name(rows->intervals, event_at(rows, index).frame));
}

static const struct column_def interval_columns[] = {
	{ COL_TIME, DEFAULT, "when the interval started, in cycles; called first under -s",
		MEMBER(interval_rows, batch.times), .varies = PER_ROW },
	{ COL_PID, DEFAULT, "the thread that ran it", VIA(interval_rows, batch.thread, pid),
		.varies = PER_SCOPE },
	{ COL_ADDR, DEFAULT, "the address of its first block", COMPUTED(interval_address),
		.needs = QT_INTERVAL_ADDRESSES, .varies = PER_ITEM },
	{ COL_CYCLES, DEFAULT, "how long it lasted", MEMBER(interval_rows, batch.cycles),
		.varies = PER_ROW },
	{ COL_STACK, DEFAULT, "the functions and Java methods, from the outermost",
		COMPUTED(interval_stack), .varies = PER_ITEM },
	COUNT_COLUMN("how many intervals the row stands for; a default under -s"),
	{ COL_TGID, EXTRA, "the thread's process", VIA(interval_rows, batch.thread, tgid),
		.varies = PER_SCOPE },
	{},
};

static const struct column_def event_columns[] = {
	{ COL_TIME, DEFAULT, "when the stack changed, in cycles; called first under -s",
		MEMBER(event_rows, batch.times), .varies = PER_ROW },
	{ COL_PID, DEFAULT, "the thread", VIA(event_rows, batch.thread, pid), .varies = PER_SCOPE },
	{ COL_ADDR, DEFAULT, "where it went on", COMPUTED(event_address), .varies = PER_ITEM },
	{ COL_EVENT, DEFAULT, "enter or exit", COMPUTED(event_name), .varies = PER_ITEM },
	{ COL_DEPTH, DEFAULT, "how many frames are under this one", COMPUTED(event_depth),
		.varies = PER_ITEM },
	{ COL_SYMBOL, DEFAULT, "the function or Java method", COMPUTED(event_symbol),
		.varies = PER_ITEM },
	COUNT_COLUMN("how many events the row stands for; a default under -s"),
	{ COL_TGID, EXTRA, "the thread's process", VIA(event_rows, batch.thread, tgid),
		.varies = PER_SCOPE },
	{},
};

static const struct column_def call_columns[] = {
	{ COL_TIME, DEFAULT, "when the call began, in cycles", MEMBER(event_rows, batch.times) },
	{ COL_PID, DEFAULT, "the thread", VIA(event_rows, batch.thread, pid), .varies = PER_SCOPE },
	{ COL_DEPTH, DEFAULT, "how many frames are under this one", COMPUTED(event_depth),
		.varies = PER_ITEM },
	{ COL_SYMBOL, DEFAULT, "the function or Java method", COMPUTED(event_symbol),
		.varies = PER_ITEM },
	{ COL_CYCLES, DEFAULT, "those that its own thread ran until it ended",
		MEMBER(event_rows, batch.cycles) },
	{ COL_ADDR, EXTRA, "where it began", COMPUTED(event_address), .varies = PER_ITEM },
	{ COL_TGID, EXTRA, "the thread's process", VIA(event_rows, batch.thread, tgid),
		.varies = PER_SCOPE },
	{},
};

static const struct tool_option option_calls = { LONG_ONLY, "calls", nullptr,
	"print a row for each call instead, as it ends", 0 };
static const struct tool_option option_depth = { LONG_ONLY, "depth", "N",
	"keep the N outermost frames", 0 };
static const struct tool_option option_fold = { LONG_ONLY, "fold", nullptr,
	"fold recursion, so that no function is twice in a stack", 0 };
static const struct tool_option option_inline = { LONG_ONLY, "inline", nullptr,
	"show inlined functions as frames", 0 };
static const struct tool_option option_events = { LONG_ONLY, "events", nullptr,
	"print the entries into functions and the exits instead", 0 };
static const struct tool_option option_mark = { LONG_ONLY, "mark", nullptr,
	"end the kernel's frames in _[k], which flame graphs colour", 0 };

static const struct command command = {
	.name = "qt-stack",
	.summary = "Print the call stacks of a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-stack -s -f stack,cycles -r root -K vmlinux trace | flame >cpu.svg",
	.options = { &option_addresses, &option_calls, &option_depth, &option_events,
		&option_columns, &option_fold, &option_header, &option_inline, &option_kernel,
		&option_mangled, &option_mark, &option_pids, &option_root, &option_shard,
		&option_sum, &option_time, &option_compress },
	.row_types = { { .columns = interval_columns },
		{ .option = &option_events, .columns = event_columns },
		{ .option = &option_calls,
			.columns = call_columns,
			.conflicts = { &option_events, &option_sum } } },
};

static void
print_intervals(
	struct output *output, struct qt_intervals *reader, struct stack_formatter *formatter)
{
	const struct qt_interval_batch *intervals;

	for (uint32_t generation = 0; (intervals = qt_intervals_next(reader)) != nullptr;
		generation = intervals->generation) {
		const struct batch batch = {
			.count = intervals->count,
			.scope = intervals->state,
			.items = intervals->lacks_cycles ? nullptr : intervals->items,
			.variant = intervals->generation,
			.record = &(struct interval_rows){ formatter, *intervals },
		};

		if (intervals->generation != generation)
			stack_formatter_restart(formatter);
		output_batch(output, &batch);
	}
}

static void
print_events(struct output *output, struct qt_intervals *intervals, struct range addresses,
	bool has_whole_calls)
{
	struct qt_call_events *const reader = qt_call_events_open(
		intervals, addresses, has_whole_calls);
	const struct qt_call_event_batch *call_events;

	while ((call_events = qt_call_events_next(reader)) != nullptr) {
		const struct batch batch = {
			.count = call_events->count,
			.scope = call_events->state,
			.items = call_events->items,
			.record = &(struct event_rows){ intervals, reader, *call_events },
		};

		output_batch(output, &batch);
	}
	qt_call_events_close(reader);
}

static bool
has_events(const struct tool *tool)
{
	return tool_has(tool, &option_events) || tool_has(tool, &option_calls);
}

static struct qt_intervals *
open_intervals(struct tool *tool, struct qt_trace *trace, struct qt_locator *locator)
{
	/* Until it prints them, -s knows stacks by their ids alone. */
	const bool keeps_stacks = tool_has(tool, &option_sum) &&
		layout_has(&tool->layout, COL_STACK);
	const unsigned flags = tool->layout.needs | (keeps_stacks ? 0 : QT_INTERVAL_FORGET) |
		(tool_has(tool, &option_mark) ? QT_INTERVAL_MARK_KERNEL : 0) |
		(tool_has(tool, &option_inline) ? QT_INTERVAL_INLINE : 0) |
		(tool_has(tool, &option_fold) ? QT_INTERVAL_FOLD : 0);
	const long long depth = argument_number(tool, &option_depth, 1, INT32_MAX, 0);

	qt_narrow_to_shard(trace, &tool->selection);

	struct selection of_blocks = tool->selection;

	if (has_events(tool))
		of_blocks.address = RANGE_ALL;
	return tool_require(tool,
		qt_intervals_open(
			trace, locator, flags, depth > 0 ? (size_t)depth : SIZE_MAX, &of_blocks));
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const struct qt_symbol_options options = {
		.root = tool_option(tool, &option_root),
		.kernel = tool_option(tool, &option_kernel),
		.flags = (tool_has(tool, &option_mangled) ? SYM_MANGLED : 0) |
			(tool_has(tool, &option_inline) ? SYM_INLINES : 0),
	};
	struct qt_trace *const trace = tool_require(
		tool, qt_open(argument_input(tool), &tool->report));
	struct qt_locator *const locator = tool_require(
		tool, qt_locator_open(trace, &options, &tool->report));
	struct qt_intervals *const reader = open_intervals(tool, trace, locator);
	struct stack_formatter *const formatter = stack_formatter_open(
		qt_intervals_tree(reader), qt_intervals_frame_name, reader);
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);

	if (layout_has_location(&tool->layout))
		output_keep_scopes_apart(output, qt_intervals_state_is_over, reader);
	if (has_events(tool))
		print_events(
			output, reader, tool->selection.address, tool_has(tool, &option_calls));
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
