#include "ticks.h"

constexpr int NAMED = V8_NEED_LOCATION | V8_NEED_SYMBOLS;

static struct value
state_name(const void *record, size_t)
{
	const struct tick_row *const row = record;

	return value_string(v8_state_name(row->tick.state));
}

static struct value
category_name(const void *record, size_t)
{
	const struct tick_row *const row = record;

	return value_string(v8_category_name(row->tick.category));
}

static struct value
symbol_name(const void *record, size_t)
{
	const struct tick_row *const row = record;

	return value_text(
		row->is_short ? row->tick.location->short_symbol : row->tick.location->symbol);
}

static struct value
entry_name(const void *record, size_t)
{
	const struct tick_row *const row = record;

	return row->tick.entry != nullptr ? value_text(row->tick.entry->symbol) : value_none();
}

static struct value
stack(const void *record, size_t)
{
	const struct tick_row *const row = record;

	return value_stack(row->formatter, row->tick.stack);
}

static struct value
js_name(const void *record, size_t)
{
	const struct tick_row *const row = record;
	const struct v8_location *const js = row->tick.js;

	if (js == nullptr)
		return value_none();
	return value_text(row->is_short ? js->short_symbol : js->symbol);
}

static struct value
unknown(const void *, size_t)
{
	return value_unknown();
}

/* clang-format off */
#define TIME_COLUMN \
	{ COL_TIME, DEFAULT, "microseconds since the start; called first under -s", \
		MEMBER(tick_row, times), .varies = PER_ROW, .needs = V8_NEED_TIME }
#define NO_ADDRESS_COLUMN \
	{ COL_ADDR, DEFAULT, "always ?", COMPUTED(unknown), .varies = PER_ITEM }
#define SIZE_COLUMN \
	{ COL_SIZE, DEFAULT, "the live bytes that it stands for", MEMBER(tick_row, sizes), .varies = PER_ROW }
#define PLACE_COLUMNS \
	{ COL_STATE, DEFAULT, "what V8 said it was doing: JS, GC, COMPILER...", \
		COMPUTED(state_name), .varies = PER_ITEM }, \
	{ COL_CATEGORY, DEFAULT, "the kind of work: optimized, ic, gc...", COMPUTED(category_name), \
		.needs = NAMED | V8_NEED_CATEGORY, .varies = PER_ITEM }, \
	{ COL_SYMBOL, DEFAULT, "the function and its location, or other code's name", \
		COMPUTED(symbol_name), .needs = NAMED, .varies = PER_ITEM }
#define EXTRA_COLUMNS \
	COUNT_COLUMN("how many ticks the row stands for; a default under -s"), \
	{ COL_FUNCTION, EXTRA, "the symbol without its location", \
		VIA(tick_row, tick.location, function), .needs = NAMED, .varies = PER_ITEM }, \
	{ COL_FILE, EXTRA, "the function's script", VIA(tick_row, tick.location, file), \
		.needs = V8_NEED_LOCATION, .varies = PER_ITEM }, \
	{ COL_LINE, EXTRA, "the line where it starts", VIA(tick_row, tick.location, line), \
		.needs = V8_NEED_LOCATION, .varies = PER_ITEM }, \
	{ COL_JS, EXTRA, "the innermost JavaScript function", COMPUTED(js_name), \
		.needs = V8_NEED_LOCATION | V8_NEED_JS, .varies = PER_ITEM }, \
	{ COL_AT, EXTRA, "the FILE:LINE that was running in that", MEMBER(tick_row, tick.at), \
		.needs = V8_NEED_LOCATION | V8_NEED_JS | V8_NEED_AT, .varies = PER_ITEM }, \
	{ COL_TIER, EXTRA, "interpreted, baseline, maglev or optimized", \
		VIA(tick_row, tick.code, tier), .needs = V8_NEED_LOCATION, .varies = PER_ITEM }, \
	{ COL_TYPE, EXTRA, "the type of logged code: JS, Builtin, RegExp...", \
		VIA(tick_row, tick.code, type), .needs = V8_NEED_LOCATION, .varies = PER_ITEM }, \
	{ COL_OBJECT, EXTRA, "the library, for native code", VIA(tick_row, tick.code, object), \
		.needs = V8_NEED_LOCATION, .varies = PER_ITEM }, \
	{ COL_RAW, EXTRA, "V8's own label for the code, or the mangled name", \
		VIA(tick_row, tick.code, raw), .needs = NAMED, .varies = PER_ITEM }, \
	{ COL_ENTRY, EXTRA, "in native code, the function that V8 called", COMPUTED(entry_name), \
		.needs = NAMED | V8_NEED_ENTRY, .varies = PER_ITEM }, \
	{ COL_STACK, EXTRA, "the symbols of all frames, from the outermost", COMPUTED(stack), \
		.needs = NAMED | V8_NEED_STACK, .varies = PER_ITEM }, \
	{ COL_LOG, EXTRA, "the file that it is from", MEMBER(tick_row, log_name), \
		.varies = PER_ITEM }
/* clang-format on */

/* Under -s, a tick's dedup key tells addresses apart if they are a column. */
const struct column_def tick_columns[] = {
	TIME_COLUMN,
	{ COL_ADDR, DEFAULT, "the sampled address", ADDRESS(tick_row, addresses),
		.varies = PER_ITEM },
	PLACE_COLUMNS,
	EXTRA_COLUMNS,
	{},
};

const struct column_def cpu_profile_columns[] = {
	TIME_COLUMN,
	NO_ADDRESS_COLUMN,
	PLACE_COLUMNS,
	{ COL_DURATION, EXTRA, "the microseconds until the next sample",
		MEMBER(tick_row, durations), .varies = PER_ROW, .needs = V8_NEED_DURATION },
	EXTRA_COLUMNS,
	{},
};

const struct column_def size_column = SIZE_COLUMN;

const struct column_def heap_profile_columns[] = {
	TIME_COLUMN,
	NO_ADDRESS_COLUMN,
	PLACE_COLUMNS,
	SIZE_COLUMN,
	EXTRA_COLUMNS,
	{},
};

void
print_tick(struct output *output, struct tick_row *row)
{
	const struct v8_tick *const tick = &row->tick;
	const bool has_mark = (tick->time == NUMBER_UNKNOWN && (row->needs & V8_NEED_TIME)) ||
		(tick->duration == NUMBER_UNKNOWN && (row->needs & V8_NEED_DURATION));
	const struct batch batch = {
		.count = 1,
		.items = tick->stack == STACK_EMPTY && !has_mark ? &tick->dedup_key : nullptr,
		.variant = row->log_number,
		.record = row,
	};

	row->times = &tick->time;
	row->addresses = &tick->address;
	row->durations = &tick->duration;
	row->sizes = &tick->size;
	output_batch(output, &batch);
}
