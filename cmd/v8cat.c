#include <stdlib.h>

#include "rows/filter.h"
#include "rows/output.h"
#include "rows/stack_speller.h"
#include "v8/inputs.h"
#include "v8/overhead/pin_report.h"
#include "v8/ticks.h"

enum {
	ADDRESS_DIGITS = 16,
	NAMED = V8_NEED_PLACE | V8_NEED_SYMBOLS,
	/* Without -s, the stacks are forgotten when there are this many. */
	KEPT_STACKS = 1 << 17,
};

static const struct column_offer tick_columns[] = {
	{ COL_TIME, DEFAULT, 0, "microseconds since the log began; called first under -s" },
	{ COL_ADDR, DEFAULT, 0, "the sampled address" },
	{ COL_STATE, DEFAULT, 0, "what V8 said it was doing: JS, GC, COMPILER..." },
	{ COL_CATEGORY, DEFAULT, NAMED | V8_NEED_CATEGORY,
		"the kind of work: optimized, ic, gc..." },
	{ COL_SYMBOL, DEFAULT, NAMED, "the function and its location, or other code's name" },
	{ COL_COUNT, EXTRA, 0, "how many ticks the row stands for; a default under -s" },
	{ COL_FUNCTION, EXTRA, NAMED, "the symbol without its location" },
	{ COL_FILE, EXTRA, V8_NEED_PLACE, "the function's script" },
	{ COL_LINE, EXTRA, V8_NEED_PLACE, "the line where it starts" },
	{ COL_TIER, EXTRA, V8_NEED_PLACE, "interpreted, baseline, maglev or optimized" },
	{ COL_TYPE, EXTRA, V8_NEED_PLACE, "the type of logged code: JS, Builtin, RegExp..." },
	{ COL_OBJECT, EXTRA, V8_NEED_PLACE, "the library, for native code" },
	{ COL_RAW, EXTRA, NAMED, "V8's own label for the code, or the mangled name" },
	{ COL_ENTRY, EXTRA, NAMED | V8_NEED_ENTRY, "in native code, the function that V8 called" },
	{ COL_STACK, EXTRA, NAMED | V8_NEED_STACK,
		"the symbols of all frames, from the outermost" },
	{ COL_LOG, EXTRA, 0, "the log that it is from" },
	{ 0 },
};

/* clang-format off */
#define OVERHEAD_EXTRAS \
	{ COL_CHECK, EXTRA, 0, "1 for a check in generated code, else 0" }, \
	{ COL_RUNTIME, EXTRA, 0, "1 for a call of the runtime, else 0" }, \
	{ COL_MISS, EXTRA, 0, "its group when only inline-cache misses are told apart" }
/* clang-format on */

static const struct column_offer report_columns[] = {
	{ COL_CODE, DEFAULT, 0, "the overhead code" },
	{ COL_CATEGORY, DEFAULT, 0, "its category" },
	{ COL_NAME, DEFAULT, 0, "its name" },
	{ COL_INSNS, DEFAULT, 0, "the instructions that ran under it" },
	{ COL_EVENTS, DEFAULT, 0, "how often it was entered" },
	OVERHEAD_EXTRAS,
	{ 0 },
};

static const struct column_offer appended_columns[] = {
	{ COL_CATEGORY, DEFAULT, 0, "the category of the row's overhead code" },
	{ COL_NAME, DEFAULT, 0, "its name" },
	OVERHEAD_EXTRAS,
	{ 0 },
};

static const struct column_offer list_columns[] = {
	{ COL_CODE, DEFAULT, 0, "an overhead code" },
	{ COL_CATEGORY, DEFAULT, 0, "its category" },
	{ COL_NAME, DEFAULT, 0, "its name" },
	OVERHEAD_EXTRAS,
	{ 0 },
};

static const struct tool_option option_compiler = { 'c', "compiler", NULL, "--state COMPILER", 0 };
static const struct tool_option option_gc = { 'g', "gc", NULL, "--state GC", 0 };
static const struct tool_option option_js = { 'j', "js", NULL, "--state JS", 0 };
static const struct tool_option option_key = { 'k', "key", "FIELD",
	"the input is rows, with an overhead code in this field", 0 };
static const struct tool_option option_list = { 'l', "list", NULL,
	"list the overhead codes instead", 0 };
static const struct tool_option option_other = { 'o', "other", NULL, "--state OTHER", 0 };
static const struct tool_option option_short = { 'B', "short", NULL,
	"leave the locations out of symbols and stacks", OPTION_LONG_ONLY };
static const struct tool_option option_state = { 'E', "state", "STATES",
	"keep ticks in these states, joined by commas", OPTION_LONG_ONLY | OPTION_LIST };
static const struct tool_option option_symbols = { 'S', "symbols", "[PATH=]MAP",
	"take a library's symbols from this file", OPTION_LINES };

enum shape_index { TICKS, PIN_REPORT, APPENDED, LIST };

#define TICK_OPTIONS "aBcEgjmorsSt"

static const struct command command = {
	.name = "v8cat",
	.summary = "Print the ticks of V8's profiler logs, or name overhead codes.",
	.operands = "[LOG...]",
	.most_operands = SIZE_MAX,
	.example = "v8cat -H v8.log | tally -k category -P",
	.options = { &option_addresses, &option_compiler, &option_columns, &option_gc,
		&option_header, &option_js, &option_key, &option_list, &option_mangled,
		&option_other, &option_root, &option_symbols, &option_sum, &option_short,
		&option_state, &option_real_time, &option_compress },
	.shapes = {
		[TICKS] = { .name = "ticks", .offers = tick_columns },
		[PIN_REPORT] = { .name = "a Pin report", .offers = report_columns,
			.refused_options = TICK_OPTIONS },
		[APPENDED] = { .name = "rows with codes", .offers = appended_columns,
			.refused_options = TICK_OPTIONS },
		[LIST] = { .name = "the list of codes", .offers = list_columns,
			.refused_options = "k" TICK_OPTIONS },
	},
};

struct tick_row {
	struct v8_tick tick;
	const char *log_name;
	uint32_t log_number;
	struct stack_speller *speller;
	bool is_short;
};

static struct value
tick_field(const void *record, enum column column)
{
	const struct tick_row *const row = ((const struct batch_row *)record)->source;
	const struct v8_tick *const tick = &row->tick;

	switch (column) {
	case COL_TIME:
		return value_number(tick->time);
	case COL_ADDR:
		return value_address(tick->address);
	case COL_STATE:
		return value_string(v8_state_name(tick->state));
	case COL_CATEGORY:
		return value_string(v8_category_name(tick->category));
	case COL_SYMBOL:
		return value_text(row->is_short ? tick->place->function : tick->place->symbol);
	case COL_FUNCTION:
		return value_text(tick->place->function);
	case COL_FILE:
		return value_text(tick->place->file);
	case COL_LINE:
		return value_number(tick->place->line);
	case COL_TIER:
		return value_text(tick->place->tier);
	case COL_TYPE:
		return value_text(tick->place->type);
	case COL_OBJECT:
		return value_text(tick->place->object);
	case COL_RAW:
		return value_text(tick->place->raw);
	case COL_ENTRY:
		return tick->entry != NULL ? value_text(tick->entry->symbol) : value_none();
	case COL_STACK:
		return value_stack(row->speller, tick->stack);
	case COL_LOG:
		return value_string(row->log_name);
	default:
		return value_number(1);
	}
}

static struct value
overhead_field(const void *record, enum column column)
{
	const struct v8_overhead_count *const count = record;

	switch (column) {
	case COL_CODE:
		return value_number(count->overhead.code);
	case COL_CATEGORY:
		return value_string(count->overhead.category_name);
	case COL_NAME:
		return value_string(count->overhead.name);
	case COL_INSNS:
		return value_number(count->insns);
	case COL_EVENTS:
		return value_number(count->events);
	case COL_CHECK:
		return value_number(count->overhead.is_check);
	case COL_RUNTIME:
		return value_number(count->overhead.is_runtime);
	default:
		return value_string(count->overhead.miss);
	}
}

static struct value
unknown_field(const void *record, enum column column)
{
	(void)record;
	(void)column;
	return value_unknown();
}

static unsigned
chosen_states(struct tool *tool)
{
	struct text rest = tool_has(tool, 'E') ? text_of(tool_option(tool, 'E')) :
						 (struct text){ 0 };
	struct text name;
	unsigned states = (unsigned)tool_has(tool, 'j') << V8_STATE_JS |
		(unsigned)tool_has(tool, 'g') << V8_STATE_GC |
		(unsigned)tool_has(tool, 'c') << V8_STATE_COMPILER |
		(unsigned)tool_has(tool, 'o') << V8_STATE_OTHER;

	while (text_split(&rest, ',', &name)) {
		const enum v8_state state = v8_state_named(text_trim(name));

		if (state == V8_STATE_UNKNOWN)
			tool_fail(tool, "--state: no state \"%.*s\"; v8cat(1) lists them",
				TEXT_FORMAT(name));
		states |= 1U << state;
	}
	return states != 0 ? states : ~0U;
}

static struct text
frame_name(const void *places, uint32_t frame)
{
	return v8_frame_name(places, frame);
}

static void
print_tick(struct output *output, const struct tick_row *row, bool is_summing)
{
	const struct v8_tick *const tick = &row->tick;
	const enum column address_series = is_summing ? COL_NONE : COL_ADDR;
	const struct batch batch = {
		.count = 1,
		.series = { { COL_TIME, &tick->time }, { address_series, &tick->address } },
		.address_series = address_series,
		.items = tick->stack == STACK_EMPTY && tick->time != NUMBER_UNKNOWN ?
			&tick->likeness :
			NULL,
		.variant = row->log_number,
		.field = tick_field,
		.source = row,
	};

	output_batch(output, &batch);
}

static void
print_ticks(struct tool *tool, struct v8_inputs *inputs)
{
	const bool is_summing = tool_has(tool, 's');
	const struct v8_options options = { .root = tool_option(tool, 'r'),
		.wants_symbols = tool->layout.needs & V8_NEED_SYMBOLS,
		.keeps_mangled = tool_has(tool, 'm') };
	const struct v8_tick_choice choice = { .selection = &tool->selection,
		.states = chosen_states(tool),
		.needs = tool->layout.needs,
		.has_short_frames = tool_has(tool, 'B'),
		.tells_addresses_apart = is_summing && layout_has(&tool->layout, COL_ADDR) };
	struct v8_log *const log = v8_log_open(&options, &tool->report);

	if (tool_has(tool, 'S') && !v8_binaries_add_maps(&log->binaries, tool_option(tool, 'S')))
		tool_stop(tool);

	struct v8_ticks *const ticks = v8_ticks_open(log, &choice);
	const struct stack_tree *const tree = v8_ticks_tree(ticks);
	struct output *const output = output_open(tool, ADDRESS_DIGITS);
	struct tick_row row = { .speller = stack_speller_open(tree, frame_name, &log->places),
		.is_short = tool_has(tool, 'B') };

	do {
		sink_flush_before_waiting(&tool->sink, inputs->cursor.input);
		v8_log_begin(log, &inputs->cursor);
		row.log_name = inputs->path;
		row.log_number++;
		while (v8_ticks_next(ticks, &row.tick)) {
			print_tick(output, &row, is_summing);
			if (tree->count > KEPT_STACKS && !is_summing) {
				v8_ticks_forget_stacks(ticks);
				stack_speller_restart(row.speller);
			}
		}
		v8_log_end(log);
	} while (v8_inputs_next(inputs));

	output_close(output);
	stack_speller_close(row.speller);
	v8_ticks_close(ticks);
	v8_log_close(log);
}

static void
print_reports(struct tool *tool, struct v8_inputs *inputs)
{
	struct output *const output = output_open(tool, ADDRESS_DIGITS);

	do {
		size_t count;
		struct v8_overhead_count *const counts = v8_read_pin_report(
			&inputs->cursor, &tool->report, &count);

		for (size_t i = 0; i < count; i++)
			output_row(output, overhead_field, &counts[i]);
		free(counts);
	} while (v8_inputs_next(inputs));
	output_close(output);
}

static void
name_codes(struct tool *tool, struct v8_inputs *inputs)
{
	const struct filter_plan plan = {
		.input = &inputs->cursor,
		.keys = { { .column = COL_CODE, .kind = VALUE_NUMBER, .may_be_negative = true } },
	};
	struct filter_rows *rows;

	if (tool->operand_count > 1)
		tool_fail(tool, "%s: rows with codes are read from one file only", inputs->path);

	struct filter *const filter = filter_open(tool, &plan);

	while ((rows = filter_read(filter)) != NULL) {
		for (size_t i = 0; i < rows->count; i++)
			rows->questions[i] = (struct memo_key){ .item = rows->keys[0][i] };
		for (size_t i; filter_next_question(filter, &i);) {
			const uint64_t code = rows->keys[0][i];

			filter_answer(filter,
				code != NUMBER_UNKNOWN ? overhead_field : unknown_field,
				&(struct v8_overhead_count){ .overhead = v8_overhead_of(code) },
				NULL);
		}
	}
	(void)filter_close(filter);
}

static void
list_codes(struct tool *tool)
{
	struct output *const output = output_open(tool, ADDRESS_DIGITS);

	for (uint64_t code = 0; code < V8_OVERHEAD_CODES_END; code++) {
		const struct v8_overhead_count row = { .overhead = v8_overhead_of(code) };

		if (row.overhead.is_defined)
			output_row(output, overhead_field, &row);
	}
	output_close(output);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct v8_inputs inputs = { .paths = tool->operands,
		.count = tool->operand_count,
		.report = &tool->report,
		.content = tool_has(tool, 'k') ? V8_CONTENT_ROWS : V8_CONTENT_ANY };

	if (tool_has(tool, 'l')) {
		if (tool->operand_count > 0)
			tool_fail(tool, "%s: --list takes no operand", tool->operands[0]);
		tool_choose_shape(tool, LIST);
		list_codes(tool);
		return tool_finish(tool);
	}
	if (tool->operand_count == 0)
		tool_refuse_terminal(tool);
	if (!v8_inputs_next(&inputs))
		return tool_finish(tool);
	if (inputs.content == V8_CONTENT_ROWS) {
		tool_choose_shape(tool, APPENDED);
		name_codes(tool, &inputs);
	} else if (inputs.content == V8_CONTENT_PIN_REPORT) {
		tool_choose_shape(tool, PIN_REPORT);
		print_reports(tool, &inputs);
	} else {
		tool_choose_shape(tool, TICKS);
		print_ticks(tool, &inputs);
	}
	return tool_finish(tool);
}
