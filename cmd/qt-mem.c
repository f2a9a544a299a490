#include "cli/arguments.h"
#include "qtrace/exec/accesses.h"
#include "tsv/write/output.h"

static const struct column_def columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the access was made, in cycles" },
	{ COL_PID, DEFAULT, QT_NEED_THREADS, "the thread that made it" },
	{ COL_ADDR, DEFAULT, QT_NEED_WORDS, "the address of the instruction" },
	{ COL_OP, DEFAULT, 0, "load or store" },
	{ COL_DATA, DEFAULT, 0, "the address that was accessed" },
	{ COL_TGID, EXTRA, QT_NEED_THREADS, "the thread's process" },
	{ COL_METHOD, EXTRA, QT_NEED_METHODS, "the Dalvik method that the thread was in" },
	{},
};

static const struct command command = {
	.name = "qt-mem",
	.summary = "Print the loads and stores in a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-mem -H trace | qt-sym -r root -K vmlinux trace | tally -k symbol,op -n 10",
	.options = { &option_addresses, &option_columns, &option_header, &option_pids,
		&option_shard, &option_time, &option_compress },
	.row_types = { { .columns = columns } },
};

static struct value
access_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct qt_access_span *const span = row->source;
	const size_t i = row->index;

	switch (column) {
	case COL_TIME:
		return value_number(span->times[i]);
	case COL_PID:
		return value_number(qt_span_pid(span->blocks));
	case COL_ADDR:
		return value_address(qt_word_address(span->blocks->trace, qt_access_word(span, i)));
	case COL_OP:
		return value_string(qt_access_is_store(span, i) ? "store" : "load");
	case COL_DATA:
		return value_address(span->addresses[i]);
	case COL_TGID:
		return value_number(qt_span_tgid(span->blocks));
	case COL_METHOD:
		return value_text(qt_method_name(span->blocks->method));
	default:
		return value_none();
	}
}

static void
print_span(struct output *output, const struct qt_access_span *span)
{
	const struct batch batch = {
		.count = span->count,
		.series = { { COL_TIME, span->times }, { COL_DATA, span->addresses } },
		.address_series = COL_DATA,
		.shared = { COL_PID, COL_TGID, COL_METHOD },
		.scope = span->blocks->state,
		.phase = qt_method_id(span->blocks->method),
		.items = span->makers,
		.field = access_field,
		.source = span,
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
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);
	const struct qt_access_span *span;

	while ((span = qt_accesses_next(accesses)) != nullptr)
		print_span(output, span);

	output_close(output);
	qt_methods_warn(qt_accesses_methods(accesses));
	qt_accesses_close(accesses);
	qt_close(trace);
	return tool_finish(tool);
}
