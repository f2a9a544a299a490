#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/exec/accesses.h"

struct access_rows {
	const struct qt_thread *thread;
	const struct qt_method *method;
	struct qt_access_span span;
};

static struct value
insn_address(const void *record, size_t index)
{
	const struct access_rows *const rows = record;

	return value_address_or_mark(
		qt_word_address(rows->span.blocks->trace, qt_access_word(&rows->span, index)));
}

static struct value
operation(const void *record, size_t index)
{
	const struct access_rows *const rows = record;

	return value_string(qt_access_is_store(&rows->span, index) ? "store" : "load");
}

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, "when the access was made, in cycles; called first under -s",
		MEMBER(access_rows, span.times), .varies = PER_ROW },
	{ COL_PID, DEFAULT, "the thread that made it", VIA(access_rows, thread, pid),
		.needs = QT_NEED_THREADS, .varies = PER_SCOPE },
	{ COL_ADDR, DEFAULT, "the address of the instruction", COMPUTED(insn_address),
		.needs = QT_NEED_WORDS, .varies = PER_ITEM },
	{ COL_OP, DEFAULT, "load or store", COMPUTED(operation), .varies = PER_ITEM },
	{ COL_DATA, UNSUMMED, "the address that was accessed; no default under -s",
		ADDRESS(access_rows, span.addresses), .varies = PER_ROW },
	COUNT_COLUMN("how many accesses the row stands for; a default under -s"),
	{ COL_SIZE, EXTRA, "the bytes accessed", MEMBER(access_rows, span.sizes),
		.needs = QT_NEED_SIZES, .varies = PER_ROW },
	{ COL_TGID, EXTRA, "the thread's process", VIA(access_rows, thread, tgid),
		.needs = QT_NEED_THREADS, .varies = PER_SCOPE },
	{ COL_METHOD, EXTRA, "the Dalvik method that the thread was in",
		VIA(access_rows, method, name), .needs = QT_NEED_METHODS, .varies = PER_SCOPE },
	{},
};

static const struct command command = {
	.name = "qt-mem",
	.summary = "Print the loads and stores in a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example =
		"qt-mem -sH trace | qt-sym -r root -K vmlinux trace | tally -k symbol,op -w count -n 10",
	.options = { &option_addresses, &option_columns, &option_header, &option_pids,
		&option_shard, &option_sum, &option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

static void
print_span(struct output *output, const struct qt_access_span *span)
{
	const struct batch batch = {
		.count = span->count,
		.scope = span->blocks->state,
		.phase = qt_method_id(span->blocks->method),
		.items = span->lacks_sizes ? nullptr : span->makers,
		.record = &(
			struct access_rows){ span->blocks->thread, span->blocks->method, *span },
	};

	output_batch(output, &batch);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_accesses *const accesses = tool_require(
		tool, qt_accesses_open(trace, tool->layout.needs, &tool->selection));
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);
	const struct qt_access_span *span;

	if (layout_has_location(&tool->layout))
		output_keep_scopes_apart(output, qt_accesses_state_is_over, accesses);
	while ((span = qt_accesses_next(accesses)) != nullptr)
		print_span(output, span);

	output_close(output);
	qt_methods_warn(qt_accesses_methods(accesses));
	qt_accesses_close(accesses);
	qt_close(trace);
	return tool_finish(tool);
}
