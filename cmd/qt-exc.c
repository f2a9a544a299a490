#include "cli/arguments.h"
#include "qtrace/exec/exceptions.h"
#include "tsv/write/output.h"

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the exception was taken, in cycles" },
	{ COL_PID, DEFAULT, QT_NEED_THREADS, "the thread that it interrupted" },
	{ COL_ADDR, DEFAULT, QT_NEED_CODE, "the last instruction that had started" },
	{ COL_KIND, DEFAULT, QT_NEED_KIND, "swi, irq, data-abort, prefetch-abort and so on" },
	{ COL_TARGET, DEFAULT, 0, "the program counter when it was taken" },
	{ COL_BB, DEFAULT, 0, "the number of the interrupted block" },
	{ COL_INSNS, DEFAULT, 0, "how many of that block's instructions had started" },
	{ COL_RECNUM, EXTRA, 0, "that block's place among the executed blocks" },
	{ COL_BB_TIME, EXTRA, 0, "when that block started" },
	{ COL_STORED_PC, EXTRA, 0, "addr as the emulator stored it, which is wrong in Thumb code" },
	{},
};

static const struct command command = {
	.name = "qt-exc",
	.summary = "Print the processor's exceptions in an emulator trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-exc -H trace | qt-sym -r root -K vmlinux trace | tally -k kind,symbol -n 10",
	.options = { &option_addresses, &option_columns, &option_header, &option_pids,
		&option_shard, &option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

static struct value
exception_field(const void *record, enum column column)
{
	const struct qt_exception *const exception = record;

	switch (column) {
	case COL_TIME:
		return value_number(exception->time);
	case COL_PID:
		return value_number(exception->pid);
	case COL_ADDR:
		return value_address(exception->address);
	case COL_KIND:
		return value_string(exception->kind);
	case COL_TARGET:
		return value_address(exception->target);
	case COL_BB:
		return value_number(exception->block);
	case COL_INSNS:
		return value_number(exception->insns);
	case COL_RECNUM:
		return value_number(exception->recnum);
	case COL_BB_TIME:
		return value_number(exception->block_time);
	case COL_STORED_PC:
		return value_address(exception->stored_pc);
	default:
		return value_none();
	}
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_exceptions *const exceptions = tool_require(
		tool, qt_exceptions_open(trace, tool->layout.needs, &tool->selection));
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);
	const struct qt_exception *exception;

	while ((exception = qt_exceptions_next(exceptions)) != nullptr)
		output_row(output, exception_field, exception);

	output_close(output);
	qt_exceptions_close(exceptions);
	qt_close(trace);
	return tool_finish(tool);
}
