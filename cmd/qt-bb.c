#include "cli/arguments.h"
#include "qtrace/exec/blocks.h"
#include "tsv/write/output.h"

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the block started, in cycles; called first under -s" },
	{ COL_PID, DEFAULT, QT_NEED_THREADS, "the thread that ran it" },
	{ COL_ADDR, DEFAULT, QT_NEED_CODE, "the address of its first instruction" },
	{ COL_BB, DEFAULT, 0, "its number among the translated blocks" },
	{ COL_INSNS, DEFAULT, QT_NEED_INSNS, "how many of its instructions ran" },
	{ COL_CYCLES, DEFAULT, QT_NEED_CYCLES, "the time until the next block" },
	{ COL_COUNT, EXTRA, 0, "how many blocks the row stands for; a default under -s" },
	{ COL_ISA, EXTRA, QT_NEED_CODE, "arm, thumb, aarch64 or x86-64" },
	{ COL_TGID, EXTRA, QT_NEED_THREADS, "the thread's process" },
	{ COL_RECNUM, EXTRA, QT_NEED_RECNUM, "its place among the executed blocks, from 1" },
	{ COL_METHOD, EXTRA, QT_NEED_METHODS, "the Dalvik method that the thread was in" },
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

static struct value
block_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct qt_span *const span = row->source;
	const size_t i = row->index;

	switch (column) {
	case COL_TIME:
		return value_number(span->times[i]);
	case COL_PID:
		return value_number(qt_span_pid(span));
	case COL_TGID:
		return value_number(qt_span_tgid(span));
	case COL_ADDR:
		return value_address(qt_span_address(span, i));
	case COL_BB:
		return value_number(span->blocks[i]);
	case COL_INSNS:
		return value_number(qt_span_insns(span, i));
	case COL_CYCLES:
		return value_number(span->cycles[i]);
	case COL_COUNT:
		return value_number(1);
	case COL_ISA:
		return value_text(qt_span_isa(span, i));
	case COL_RECNUM:
		return value_number(span->recnums[i]);
	case COL_METHOD:
		return value_text(qt_method_name(span->method));
	default:
		return value_none();
	}
}

static void
print_span(struct output *output, const struct qt_span *span)
{
	const struct batch batch = {
		.count = span->count,
		.series = { { COL_TIME, span->times }, { COL_CYCLES, span->cycles },
			{ COL_RECNUM, span->recnums } },
		.shared = { COL_PID, COL_TGID, COL_METHOD },
		.scope = span->state,
		.phase = qt_method_id(span->method),
		.items = span->lacks_cycles || span->insns < NUMBER_NONE ? nullptr : span->blocks,
		.variant = span->insns == NUMBER_UNKNOWN,
		.field = block_field,
		.source = span,
	};

	output_batch(output, &batch);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const struct layout *const layout = &tool->layout;

	if (tool_has(tool, 's') && layout_has(layout, COL_RECNUM))
		tool_fail(tool, "-s cannot merge rows that have a recnum");

	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_blocks *const blocks = tool_require(
		tool, qt_blocks_open(trace, layout->needs, &tool->selection));
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);
	const struct qt_span *span;

	if (layout_has_place(layout))
		output_keep_scopes_apart(output, qt_blocks_state_is_over, blocks);
	while ((span = qt_blocks_next(blocks)) != nullptr)
		print_span(output, span);

	output_close(output);
	qt_methods_warn(qt_blocks_methods(blocks));
	qt_blocks_close(blocks);
	qt_close(trace);
	return tool_finish(tool);
}
