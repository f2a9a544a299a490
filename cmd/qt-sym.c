#include "qtrace/locate.h"
#include "tsv/filter/filter.h"
#include "tsv/write/output.h"

enum { NEED_OBJECT = 1 << 0, NEED_SYMBOL = 1 << 1, NEED_THREAD = 1 << 2, NEED_LINE = 1 << 3 };

static const struct column_def place_columns[] = {
	{ COL_OBJECT, DEFAULT, NEED_OBJECT, "the file that holds the address" },
	{ COL_SYMBOL, DEFAULT, NEED_SYMBOL, "the function" },
	{ COL_OFFSET, EXTRA, NEED_SYMBOL, "bytes from the function's start" },
	{ COL_TGID, EXTRA, NEED_THREAD, "the thread's process" },
	{ COL_PROCESS, EXTRA, NEED_THREAD, "the thread's name at the time" },
	{ COL_MODE, EXTRA, 0, "kernel, program or library" },
	{ COL_FILE, EXTRA, NEED_SYMBOL | NEED_LINE, "the source file of the innermost frame" },
	{ COL_LINE, EXTRA, NEED_SYMBOL | NEED_LINE, "the line in it" },
	{},
};

static const struct column_def list_columns[] = {
	{ COL_OBJECT, DEFAULT, 0, "the file" },
	{ COL_SYMBOL, DEFAULT, 0, "the function" },
	{ COL_START, DEFAULT, 0, "its link-time address" },
	{ COL_SIZE, DEFAULT, 0, "the bytes that it covers" },
	{},
};

static const struct tool_option option_key = { 'k', "key", "FIELD",
	"the field with the address (default addr, or 3)", 0 };
static const struct tool_option option_list = { 'l', "list", nullptr,
	"list the symbols of every mapped file instead", 0 };

static const struct command command = {
	.name = "qt-sym",
	.summary = "Append the file and function to rows that start with time, pid and address.",
	.operands = "TRACE",
	.least_operands = 1,
	.most_operands = 1,
	.example = "qt-bb -sH trace | qt-sym -r root -K vmlinux trace | tally -k symbol -w cycles",
	.options = { &option_append, &option_header, &option_kernel, &option_key, &option_list,
		&option_mangled, &option_root, &option_compress },
	.row_types = { { .columns = place_columns },
		{ .letter = 'l', .columns = list_columns, .refused_options = "k" } },
};

struct located {
	const struct qt_thread *thread;
	struct qt_place place;
};

static struct value
place_field(const void *record, enum column column)
{
	const struct located *const row = record;

	switch (column) {
	case COL_OBJECT:
		return value_text(row->place.object);
	case COL_SYMBOL:
		return value_text(row->place.symbol);
	case COL_OFFSET:
		return value_number(row->place.offset);
	case COL_FILE:
		return value_text(row->place.file);
	case COL_LINE:
		return value_number(row->place.line);
	case COL_MODE:
		return value_string(row->place.mode);
	case COL_TGID:
		return row->thread != nullptr ? value_number(row->thread->tgid) : value_unknown();
	case COL_PROCESS:
		return row->thread != nullptr ? value_text(row->thread->name) : value_unknown();
	default:
		return value_none();
	}
}

static struct value
list_field(const void *record, enum column column)
{
	const struct qt_listed_symbol *const symbol = record;

	switch (column) {
	case COL_OBJECT:
		return value_text(symbol->object);
	case COL_SYMBOL:
		return value_text(symbol->symbol);
	case COL_START:
		return value_address(symbol->start);
	case COL_SIZE:
		return value_number(symbol->size);
	default:
		return value_none();
	}
}

static void
print_symbol(void *output, const struct qt_listed_symbol *symbol)
{
	output_row(output, list_field, symbol);
}

static void
name_rows(struct filter *filter, const struct qt_history *history, struct qt_locator *locator,
	bool needs_thread)
{
	struct qt_view view = {};
	struct filter_rows *rows;

	while ((rows = filter_read(filter)) != nullptr) {
		const uint64_t *const times = rows->keys[0];
		const uint64_t *const pids = rows->keys[1];
		const uint64_t *const addresses = rows->keys[2];

		for (size_t i = 0; i < rows->count; i++) {
			qt_history_follow(history, pids[i], times[i], &view);
			rows->cache_keys[i] = (struct cache_key){ view.id, addresses[i] };
			if (addresses[i] >= view.common_from && !needs_thread)
				rows->cache_keys[i].context = 0;
		}
		for (size_t i; filter_next_miss(filter, &i);) {
			qt_history_follow(history, pids[i], times[i], &view);

			const uint64_t block = filter_number(filter, COL_BB);
			const struct located row = { view.thread,
				qt_locate(locator, view.memory, addresses[i], block) };

			filter_append(filter, place_field, &row, row.place.unnamed_rows);
		}
	}
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const unsigned needs = tool->layout.needs;
	const struct qt_symbol_options options = {
		.root = tool_option(tool, 'r'),
		.kernel = tool_option(tool, 'K'),
		.flags = (tool_has(tool, 'm') ? SYM_MANGLED : 0) |
			(needs & NEED_LINE ? SYM_LINES : 0),
		.skip_symbols = !(needs & NEED_SYMBOL),
	};

	if (options.kernel != nullptr && strcmp(options.kernel, "-") == 0 && !tool_has(tool, 'l'))
		tool_fail(tool, "-K -: standard input is for the rows");

	if (strcmp(tool->operands[0], "-") == 0 && !tool_has(tool, 'l'))
		tool_fail(tool, "standard input is for the rows; give the trace by its path");

	struct qt_trace *const trace = tool_require(
		tool, qt_open(tool->operands[0], &tool->report));
	struct qt_history *const history = tool_require(tool, qt_history_open(trace));
	struct qt_locator *const locator = tool_require(
		tool, qt_locator_open(trace, &options, &tool->report));
	const unsigned address_digits = qt_target(trace)->address_digits;

	if (tool_has(tool, 'l')) {
		struct output *const output = output_open(tool, address_digits);

		qt_locator_list(locator, history, print_symbol, output);
		output_close(output);
	} else {
		const struct filter_plan plan = {
			.keys = { { .column = COL_TIME, .kind = VALUE_NUMBER },
				{ .column = COL_PID, .kind = VALUE_NUMBER },
				{ .column = COL_ADDR, .kind = VALUE_ADDRESS } },
			.address_digits = address_digits,
		};
		struct filter *const filter = filter_open(tool, &plan);

		name_rows(filter, history, locator, needs & NEED_THREAD);

		const uint64_t rows = filter_close(filter);

		if (needs & (NEED_OBJECT | NEED_SYMBOL))
			qt_locator_warn(locator, (struct sym_total){ rows, "row" });
	}
	qt_locator_close(locator);
	qt_history_close(history);
	qt_close(trace);
	return tool_finish(tool);
}
