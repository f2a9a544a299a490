#include "cli/arguments.h"
#include "qtrace/stack/call_events.h"
#include "tsv/write/output.h"
#include "tsv/write/stack_formatter.h"

static const struct column_offer stretch_columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the stretch started, in cycles; called first under -s" },
	{ COL_PID, DEFAULT, 0, "the thread that ran it" },
	{ COL_ADDR, DEFAULT, QT_STRETCH_ADDRESSES, "the address of its first block" },
	{ COL_CYCLES, DEFAULT, 0, "how long it lasted" },
	{ COL_STACK, DEFAULT, 0, "the functions and Java methods, from the outermost" },
	{ COL_COUNT, EXTRA, 0, "how many stretches the row stands for; a default under -s" },
	{ COL_TGID, EXTRA, 0, "the thread's process" },
	{},
};

static const struct column_offer event_columns[] = {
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
	.shapes = { { .offers = stretch_columns }, { .letter = 'e', .offers = event_columns } },
};

struct stretch_rows {
	struct stack_speller *speller;
	const struct qt_stretch_batch *batch;
};

struct event_rows {
	const struct qt_stretches *stretches;
	const struct qt_passages *passages;
	const struct qt_passage_batch *batch;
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
stretch_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct stretch_rows *const rows = row->source;
	const struct qt_stretch_batch *const stretches = rows->batch;

	switch (column) {
	case COL_TIME:
		return value_number(stretches->times[row->index]);
	case COL_ADDR:
		return value_address(stretches->addresses[row->index]);
	case COL_CYCLES:
		return value_number(stretches->cycles[row->index]);
	case COL_STACK:
		return value_stack(rows->speller, stretches->stacks[row->index]);
	default:
		return common_field(stretches->thread, column);
	}
}

static struct value
event_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct event_rows *const rows = row->source;
	const struct qt_passage passage = qt_passage_of(
		rows->passages, rows->batch->items[row->index]);

	switch (column) {
	case COL_TIME:
		return value_number(rows->batch->times[row->index]);
	case COL_ADDR:
		return value_address(passage.address);
	case COL_EVENT:
		return value_string(passage.direction == QT_ENTERS ? "enter" : "exit");
	case COL_DEPTH:
		return value_number(passage.depth);
	case COL_SYMBOL:
		return value_text(qt_stretches_frame_name(rows->stretches, passage.frame));
	default:
		return common_field(rows->batch->thread, column);
	}
}

static void
print_stretches(struct output *output, struct qt_stretches *reader, struct stack_speller *speller)
{
	const struct qt_stretch_batch *stretches;

	for (uint32_t era = 0; (stretches = qt_stretches_next(reader)) != nullptr;
		era = stretches->era) {
		const struct batch batch = {
			.count = stretches->count,
			.series = { { COL_TIME, stretches->times },
				{ COL_CYCLES, stretches->cycles } },
			.shared = { COL_PID, COL_TGID },
			.scope = stretches->state,
			.items = stretches->lacks_cycles ? nullptr : stretches->items,
			.variant = stretches->era,
			.field = stretch_field,
			.source = &(struct stretch_rows){ speller, stretches },
		};

		if (stretches->era != era)
			stack_speller_restart(speller);
		output_batch(output, &batch);
	}
}

static void
print_events(struct output *output, struct qt_stretches *stretches, struct range addresses)
{
	struct qt_passages *const reader = qt_passages_open(stretches, addresses);
	const struct qt_passage_batch *passages;

	while ((passages = qt_passages_next(reader)) != nullptr) {
		const struct batch batch = {
			.count = passages->count,
			.series = { { COL_TIME, passages->times } },
			.shared = { COL_PID, COL_TGID },
			.scope = passages->state,
			.items = passages->items,
			.field = event_field,
			.source = &(struct event_rows){ stretches, reader, passages },
		};

		output_batch(output, &batch);
	}
	qt_passages_close(reader);
}

static struct qt_stretches *
open_stretches(struct tool *tool, struct qt_trace *trace, struct qt_locator *locator)
{
	/* Until it prints them, -s knows stacks by their ids alone. */
	const bool keeps_stacks = tool_has(tool, 's') && layout_has(&tool->layout, COL_STACK);
	const unsigned flags = tool->layout.needs | (keeps_stacks ? 0 : QT_STRETCH_FORGET) |
		(tool_has(tool, 'M') ? QT_STRETCH_MARK_KERNEL : 0);

	qt_narrow_to_shard(trace, &tool->selection);

	struct selection of_blocks = tool->selection;

	if (tool_has(tool, 'e'))
		of_blocks.address = RANGE_ALL;
	return tool_require(tool, qt_stretches_open(trace, locator, flags, &of_blocks));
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
	struct qt_stretches *const reader = open_stretches(tool, trace, locator);
	struct stack_speller *const speller = stack_speller_open(
		qt_stretches_tree(reader), qt_stretches_frame_name, reader);
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);

	if (layout_has_place(&tool->layout))
		output_keep_scopes_apart(output, qt_stretches_state_is_over, reader);
	if (tool_has(tool, 'e'))
		print_events(output, reader, tool->selection.address);
	else
		print_stretches(output, reader, speller);

	output_close(output);
	qt_stretches_warn(reader);
	stack_speller_close(speller);
	qt_stretches_close(reader);
	qt_locator_close(locator);
	qt_close(trace);
	return tool_finish(tool);
}
