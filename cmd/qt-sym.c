#include "cli/rows.h"
#include "cli/symbol_columns.h"
#include "qtrace/locate.h"
#include "qtrace/records.h"

/* Above the bits of enum sym_flag. */
enum { NEED_OBJECT = 1 << 16, NEED_SYMBOL = 1 << 17, NEED_THREAD = 1 << 18 };

/* It holds for one row at a time, the last one that was not in the cache. */
struct located {
	struct symbol_rows symbols;
	struct sym_location in_files[FILTER_ROWS];
	struct qt_location location;
	struct qt_view view;
	const struct qt_history *history;
	struct qt_locator *locator;
	bool needs_thread;
	struct tool *tool;
	struct qt_trace *trace;
	bool is_checked;
};

static const struct column_def location_columns[] = {
	{ COL_OBJECT, DEFAULT, "the file that holds the address", MEMBER(located, location.object),
		.needs = NEED_OBJECT, .varies = PER_ITEM },
	{ COL_SYMBOL, DEFAULT, "the function or variable", MEMBER(located, location.symbol),
		.needs = NEED_SYMBOL, .varies = PER_ITEM },
	{ COL_OFFSET, EXTRA, "bytes from its start", MEMBER(located, location.offset),
		.needs = NEED_SYMBOL, .varies = PER_ITEM },
	{ COL_TGID, EXTRA, "the thread's process", VIA(located, view.thread, tgid),
		.needs = NEED_THREAD, .varies = PER_ITEM },
	{ COL_PROCESS, EXTRA, "the thread's name at the time", VIA(located, view.thread, name),
		.needs = NEED_THREAD, .varies = PER_ITEM },
	{ COL_MODE, EXTRA, "kernel, program or library", MEMBER(located, location.mode),
		.varies = PER_ITEM },
	SYMBOL_COLUMNS(NEED_SYMBOL),
	{},
};

static const struct column_def list_columns[] = {
	{ COL_OBJECT, DEFAULT, "the file", MEMBER(located, location.object) },
	{ COL_SYMBOL, DEFAULT, "the function", MEMBER(located, location.symbol) },
	{ COL_START, DEFAULT, "its link-time address", OF_SYMBOL(symbol_start) },
	{ COL_SIZE, DEFAULT, "the bytes that it covers", OF_SYMBOL(symbol_size) },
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
	.row_types = { { .columns = location_columns },
		{ .option = &option_list, .columns = list_columns, .conflicts = { &option_key } } },
};

/* The order of the filter's keys. */
enum { TIME, PID, ADDR };

/* Whether each row weighs a whole block or more, though it has only the first address. */
static bool
rows_are_blocks(struct qt_trace *trace, const struct filter_rows *rows)
{
	constexpr size_t BB_FIELD = 3;
	uint64_t block;

	if (rows->header->count > 0)
		return header_is_of_blocks(rows->header);

	/* The default columns of qt-bb. */
	return rows->rows[0].field_count > BB_FIELD + 2 &&
		parse_decimal(row_field(&rows->rows[0], BB_FIELD), &block) && qt_code_load(trace) &&
		block < qt_code_count(trace) &&
		qt_code(trace, block)->address == rows->keys[ADDR][0];
}

static void
set_cache_keys(void *record, struct filter_rows *rows)
{
	struct located *const located = record;
	struct qt_view view = located->view;

	if (!located->is_checked && !tool_has(located->tool, &option_key) &&
		symbol_needs_source(located->tool) && rows_are_blocks(located->trace, rows))
		symbol_refuse_blocks(located->tool);
	located->is_checked = true;

	for (size_t i = 0; i < rows->count; i++) {
		qt_history_follow(located->history, rows->keys[PID][i], rows->keys[TIME][i], &view);
		rows->cache_keys[i] = (struct cache_key){ view.id, rows->keys[ADDR][i] };
		if (rows->keys[ADDR][i] >= view.common_from && !located->needs_thread)
			rows->cache_keys[i].context = 0;
	}
	located->view = view;
}

static uint64_t *
locate(void *record, const struct filter_rows *rows, size_t i)
{
	struct located *const located = record;

	qt_history_follow(
		located->history, rows->keys[PID][i], rows->keys[TIME][i], &located->view);
	located->location = qt_locate(located->locator, located->view.memory, rows->keys[ADDR][i]);
	located->in_files[i] = located->location.in_file;
	return located->location.unresolved;
}

static void
name_rows(struct tool *tool, struct located *located, unsigned address_digits)
{
	const struct filter_plan plan = {
		.keys = { { .column = COL_TIME, .kind = VALUE_NUMBER },
			{ .column = COL_PID, .kind = VALUE_NUMBER },
			{ .column = COL_ADDR, .kind = VALUE_ADDRESS } },
		.key_field = tool_option(tool, &option_key),
		.record = located,
		.look_up = set_cache_keys,
		.on_miss = locate,
		.is_lazy = true,
	};
	const struct filter_total total = tool_filter(tool, &plan, address_digits);

	if (tool->layout.needs & (NEED_OBJECT | NEED_SYMBOL))
		qt_locator_warn(
			located->locator, (struct sym_total){ total.weight, total.unit, "symbol" });
}

static void
print_symbol(void *output, const struct qt_location *location)
{
	static struct located located;

	located.symbols.locations = &location->in_file;
	located.location = *location;
	output_row(output, &located);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const unsigned needs = tool->layout.needs;
	const char *const key = tool_option(tool, &option_key);
	const struct qt_symbol_options options = {
		.root = tool_option(tool, &option_root),
		.kernel = tool_option(tool, &option_kernel),
		.flags = (tool_has(tool, &option_mangled) ? SYM_MANGLED : 0) |
			(needs & (SYM_LINES | SYM_INLINES)),
		.names_data = key != nullptr && strcmp(key, "addr") != 0 && strcmp(key, "3") != 0,
		.skip_symbols = !(needs & NEED_SYMBOL),
	};

	if (options.kernel != nullptr && strcmp(options.kernel, "-") == 0 &&
		!tool_has(tool, &option_list))
		tool_fail(tool, "-K -: standard input is for the rows");

	if (strcmp(tool->operands[0], "-") == 0 && !tool_has(tool, &option_list))
		tool_fail(tool, "standard input is for the rows; give the trace by its path");

	struct qt_trace *const trace = tool_require(
		tool, qt_open(tool->operands[0], &tool->report));
	struct qt_history *const history = tool_require(tool, qt_history_open(trace));
	struct qt_locator *const locator = tool_require(
		tool, qt_locator_open(trace, &options, &tool->report));
	const unsigned address_digits = qt_target(trace)->address_digits;

	if (tool_has(tool, &option_list)) {
		struct output *const output = tool_output(tool, address_digits);

		qt_locator_list(locator, history, print_symbol, output);
		output_close(output);
	} else {
		struct sym_list list = {};
		struct located located = { .symbols = { located.in_files, &list },
			.history = history,
			.locator = locator,
			.needs_thread = needs & NEED_THREAD,
			.tool = tool,
			.trace = trace };

		name_rows(tool, &located, address_digits);
		sym_list_free(&list);
	}
	qt_locator_close(locator);
	qt_history_close(history);
	qt_close(trace);
	return tool_finish(tool);
}
