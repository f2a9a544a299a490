#include "listing.h"

#include "base/sort.h"
#include "cli/rows.h"
#include "render/barchart.h"

struct cost_row {
	uint64_t rank; /* lower for a higher cost */
	struct qt_cost cost;
	const struct qt_function_entry *function, *caller;
};

static struct value
start_of(const void *record, size_t)
{
	return value_address_or_mark(((const struct cost_row *)record)->function->start);
}

static struct value
file_of(const void *record, size_t)
{
	const struct qt_function_entry *const function =
		((const struct cost_row *)record)->function;

	return value_text(
		sym_file_name(function->location.in_file.table, qt_function_line(function).file));
}

static struct value
line_of(const void *record, size_t)
{
	const uint32_t line = qt_function_line(((const struct cost_row *)record)->function).line;

	return line != 0 ? value_number(line) : value_unknown();
}

#define PLACE_COLUMNS(whose) \
	{ COL_START, EXTRA, whose " address, as linked", COMPUTED(start_of) }, \
		{ COL_FILE, EXTRA, whose " source file", COMPUTED(file_of) }, \
	{ \
		COL_LINE, EXTRA, whose " first line", COMPUTED(line_of) \
	}

const struct column_def function_columns[] = {
	{ COL_SELF, DEFAULT, "the cycles of the function's own code; in a recording, instructions",
		MEMBER(cost_row, cost.self) },
	{ COL_TOTAL, DEFAULT, "those with all that it called; recursion counts once",
		MEMBER(cost_row, cost.total), .needs = QT_PROFILE_CALLS },
	{ COL_CALLS, DEFAULT, "how often it was called", MEMBER(cost_row, cost.calls),
		.needs = QT_PROFILE_CALLS },
	{ COL_OBJECT, DEFAULT, "its binary", VIA(cost_row, function, location.object) },
	{ COL_SYMBOL, DEFAULT, "its name", VIA(cost_row, function, location.symbol) },
	PLACE_COLUMNS("its"),
	{},
};

const struct column_def edge_columns[] = {
	{ COL_CALLER, DEFAULT, "a function", VIA(cost_row, caller, location.symbol) },
	{ COL_CALLEE, DEFAULT, "one that it called", VIA(cost_row, function, location.symbol) },
	{ COL_CALLS, DEFAULT, "how often", MEMBER(cost_row, cost.calls) },
	{ COL_TOTAL, DEFAULT, "the part of the callee's total that these calls took",
		MEMBER(cost_row, cost.total) },
	{ COL_OBJECT, EXTRA, "the callee's binary", VIA(cost_row, function, location.object) },
	PLACE_COLUMNS("the callee's"),
	{},
};

typedef VEC(struct cost_row) row_list;

static void
list_functions(row_list *rows, const struct qt_profile *profile)
{
	for (size_t i = 0; i < profile->functions.entries.count; i++) {
		struct qt_cost cost = profile->costs[i];

		if (cost.self + cost.total + cost.calls == 0)
			continue;
		if (!profile->has_calls)
			cost.total = cost.calls = NUMBER_UNKNOWN;
		vec_push(rows,
			(struct cost_row){
				~cost.self, cost, &profile->functions.entries.at[i], nullptr });
	}
}

static void
list_edges(row_list *rows, const struct qt_profile *profile)
{
	const struct qt_function_entry *const functions = profile->functions.entries.at;

	for (size_t i = 0; i < profile->edges.count; i++) {
		const struct qt_edge *const edge = &profile->edges.at[i];

		if (edge->calls + edge->total > 0)
			vec_push(rows,
				(struct cost_row){ ~edge->total, { 0, edge->total, edge->calls },
					&functions[edge->callee], &functions[edge->caller] });
	}
}

/* The header, if the row is NULL. The result lies in the buffers. */
static struct barchart_row
chart_row(const struct row_format *format, const struct cost_row *row, struct buffer cells[2])
{
	cells[0].length = cells[1].length = 0;
	for (size_t i = 0; i < format->layout->count; i++) {
		const struct column_def *const def = &format->layout->columns[i];
		struct buffer *const side = &cells[def->type != MEMBER_NUMBER];
		struct value value = row != nullptr ? column_value(def, row, 0) :
						      value_string(column_name(def->column));

		if (def->column == COL_OBJECT && value.kind == VALUE_TEXT)
			value = value_text(path_base((struct text){ value.bytes, value.length }));
		value_add(side, value, format->address_digits);
	}
	for (size_t i = 0; i < 2; i++)
		cells[i].length -= cells[i].length > 0;
	return (struct barchart_row){ buffer_text(&cells[0]), buffer_text(&cells[1]),
		row != nullptr ? (double)~row->rank : 0, row == nullptr };
}

static void
print_chart(const struct row_format *format, const row_list *rows, size_t shown, uint64_t whole)
{
	struct barchart chart = { .whole = (double)whole };
	struct buffer cells[2] = {};

	for (size_t i = 0; i <= shown; i++)
		barchart_measure(
			&chart, chart_row(format, i > 0 ? &rows->at[i - 1] : nullptr, cells));
	for (size_t i = 0; i <= shown; i++) {
		barchart_draw(&chart, chart_row(format, i > 0 ? &rows->at[i - 1] : nullptr, cells),
			&format->sink->buffer);
		sink_poll(format->sink);
	}
	if (shown < rows->count)
		buffer_printf(&format->sink->buffer, "(%zu more)\n", rows->count - shown);
	buffer_free(&cells[0]);
	buffer_free(&cells[1]);
}

void
listing_print(struct tool *tool, const struct qt_profile *profile, struct listing_options options)
{
	const struct row_format format = tool_row_format(tool, options.address_digits);
	row_list rows = {};

	(options.has_edges ? list_edges : list_functions)(&rows, profile);
	sort_items(rows.at, rows.count, sizeof(*rows.at));

	const size_t shown = (size_t)min_u64(rows.count, options.limit);

	if (options.is_pretty) {
		print_chart(&format, &rows, shown, profile->cycles);
	} else {
		struct output *const output = output_open(format);

		for (size_t i = 0; i < shown; i++)
			output_row(output, &rows.at[i]);
		output_close(output);
	}
	free(rows.at);
}
