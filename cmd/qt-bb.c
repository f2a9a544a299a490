#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/exec/blocks.h"

static struct value
block_address(const void *record, size_t index)
{
	return value_address_or_mark(qt_span_address(record, index));
}

static struct value
block_number(const void *record, size_t index)
{
	const struct qt_span *const span = record;

	return value_number(span->blocks[index]);
}

static struct value
block_insns(const void *record, size_t index)
{
	return value_number(qt_span_insns(record, index));
}

static struct value
block_isa(const void *record, size_t index)
{
	return value_text(qt_span_isa(record, index));
}

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, "when the block started, in cycles; called first under -s",
		MEMBER(qt_span, times), .varies = PER_ROW },
	{ COL_PID, DEFAULT, "the thread that ran it", VIA(qt_span, thread, pid),
		.needs = QT_NEED_THREADS, .varies = PER_SCOPE },
	{ COL_ADDR, DEFAULT, "the address of its first instruction", COMPUTED(block_address),
		.needs = QT_NEED_CODE, .varies = PER_ITEM },
	{ COL_BB, DEFAULT, "its number among the translated blocks", COMPUTED(block_number),
		.varies = PER_ITEM },
	{ COL_INSNS, DEFAULT, "how many of its instructions ran", COMPUTED(block_insns),
		.needs = QT_NEED_INSNS, .varies = PER_ITEM },
	{ COL_CYCLES, DEFAULT, "the time until the next block", MEMBER(qt_span, cycles),
		.needs = QT_NEED_CYCLES, .varies = PER_ROW },
	COUNT_COLUMN("how many blocks the row stands for; a default under -s"),
	{ COL_ISA, EXTRA, "arm, thumb, aarch64 or x86-64", COMPUTED(block_isa),
		.needs = QT_NEED_CODE, .varies = PER_ITEM },
	{ COL_TGID, EXTRA, "the thread's process", VIA(qt_span, thread, tgid),
		.needs = QT_NEED_THREADS, .varies = PER_SCOPE },
	{ COL_RECNUM, EXTRA, "its place among the executed blocks, from 1",
		MEMBER(qt_span, recnums), .needs = QT_NEED_RECNUM, .varies = PER_ROW },
	{ COL_METHOD, EXTRA, "the Dalvik method that the thread was in", VIA(qt_span, method, name),
		.needs = QT_NEED_METHODS, .varies = PER_SCOPE },
	{},
};

static const struct command command = {
	.name = "qt-bb",
	.summary = "Print the blocks of code that ran in a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-bb -sH trace | qt-sym -r root -K vmlinux trace | tally -k symbol -w cycles",
	.options = { &option_addresses, &option_columns, &option_header, &option_pids,
		&option_shard, &option_sum, &option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

static void
print_span(struct output *output, const struct qt_span *span)
{
	const struct batch batch = {
		.count = span->count,
		.scope = span->state,
		.phase = qt_method_id(span->method),
		.items = span->lacks_cycles || span->insns < NUMBER_NONE ? nullptr : span->blocks,
		.variant = span->insns == NUMBER_UNKNOWN,
		.record = span,
		.repeats = span->repeats,
	};

	output_batch(output, &batch);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const struct layout *const layout = &tool->layout;

	if (tool_has(tool, &option_sum) && layout_has(layout, COL_RECNUM))
		tool_fail(tool, "-s cannot merge rows that have a recnum");

	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_blocks *const blocks = tool_require(tool,
		qt_blocks_open(trace,
			layout->needs | (tool_has(tool, &option_sum) ? QT_NEED_SUMS_ONLY : 0),
			&tool->selection));
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);
	const struct qt_span *span;

	if (layout_has_location(layout))
		output_keep_scopes_apart(output, qt_blocks_state_is_over, blocks);
	while ((span = qt_blocks_next(blocks)) != nullptr)
		print_span(output, span);

	output_close(output);
	qt_methods_warn(qt_blocks_methods(blocks));
	qt_blocks_close(blocks);
	qt_close(trace);
	return tool_finish(tool);
}
