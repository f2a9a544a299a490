#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/exec/exceptions.h"

static struct value
text_or_none(struct text text)
{
	return text.bytes != nullptr && text.length == 0 ? value_none() : value_text(text);
}

static struct value
name_of(const void *record, size_t)
{
	return text_or_none(((const struct qt_exception *)record)->name);
}

static struct value
arguments_of(const void *record, size_t)
{
	return text_or_none(((const struct qt_exception *)record)->arguments);
}

static struct value
result_of(const void *record, size_t)
{
	const struct qt_exception *const exception = record;

	return exception->has_result ? value_signed(exception->result) : value_none();
}

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, "when the exception was taken, in cycles",
		MEMBER(qt_exception, time) },
	{ COL_PID, DEFAULT, "the thread that it interrupted", MEMBER(qt_exception, pid),
		.needs = QT_NEED_THREADS },
	{ COL_ADDR, DEFAULT, "the last instruction that had started",
		ADDRESS_OR_MARK(qt_exception, address), .needs = QT_NEED_CODE },
	{ COL_KIND, DEFAULT, "swi, irq, data-abort and so on; syscall or signal",
		MEMBER(qt_exception, kind), .needs = QT_NEED_KIND },
	{ COL_TARGET, DEFAULT, "the program counter when it was taken",
		ADDRESS_OR_MARK(qt_exception, target) },
	{ COL_BB, DEFAULT, "the number of the interrupted block", MEMBER(qt_exception, block) },
	{ COL_INSNS, DEFAULT, "how many of that block's instructions had started",
		MEMBER(qt_exception, insns) },
	{ COL_RECNUM, EXTRA, "that block's place among the executed blocks",
		MEMBER(qt_exception, recnum) },
	{ COL_BB_TIME, EXTRA, "when that block started", MEMBER(qt_exception, block_time) },
	{ COL_STORED_PC, EXTRA, "addr as the emulator stored it, which is wrong in Thumb code",
		ADDRESS_OR_MARK(qt_exception, stored_pc) },
	{ COL_NAME, EXTRA, "the system call or the signal", COMPUTED(name_of),
		.needs = QT_NEED_KIND },
	{ COL_ARGS, EXTRA, "the call's arguments, or the address that faulted",
		COMPUTED(arguments_of), .needs = QT_NEED_KIND },
	{ COL_RESULT, EXTRA, "what the call returned; -errno if it failed", COMPUTED(result_of) },
	{},
};

static const struct command command = {
	.name = "qt-exc",
	.summary = "Print the exceptions in a trace, or its system calls and signals.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-exc -H trace | qt-sym -r root -K vmlinux trace | tally -k kind,symbol -n 10",
	.options = { &option_addresses, &option_columns, &option_header, &option_pids,
		&option_shard, &option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_exceptions *const exceptions = tool_require(
		tool, qt_exceptions_open(trace, tool->layout.needs, &tool->selection));
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);
	const struct qt_exception *exception;

	while ((exception = qt_exceptions_next(exceptions)) != nullptr)
		output_row(output, exception);

	output_close(output);
	qt_exceptions_close(exceptions);
	qt_close(trace);
	return tool_finish(tool);
}
