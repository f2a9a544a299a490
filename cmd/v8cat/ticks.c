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

/* Under -s, a tick's dedup key tells addresses apart if they are a column. */
const struct column_def tick_columns[] = {
	{ COL_TIME, DEFAULT, "microseconds since the log began; called first under -s",
		MEMBER(tick_row, times), .varies = PER_ROW },
	{ COL_ADDR, DEFAULT, "the sampled address", ADDRESS(tick_row, addresses),
		.varies = PER_ITEM },
	{ COL_STATE, DEFAULT, "what V8 said it was doing: JS, GC, COMPILER...",
		COMPUTED(state_name), .varies = PER_ITEM },
	{ COL_CATEGORY, DEFAULT, "the kind of work: optimized, ic, gc...", COMPUTED(category_name),
		.needs = NAMED | V8_NEED_CATEGORY, .varies = PER_ITEM },
	{ COL_SYMBOL, DEFAULT, "the function and its location, or other code's name",
		COMPUTED(symbol_name), .needs = NAMED, .varies = PER_ITEM },
	COUNT_COLUMN("how many ticks the row stands for; a default under -s"),
	{ COL_FUNCTION, EXTRA, "the symbol without its location",
		VIA(tick_row, tick.location, function), .needs = NAMED, .varies = PER_ITEM },
	{ COL_FILE, EXTRA, "the function's script", VIA(tick_row, tick.location, file),
		.needs = V8_NEED_LOCATION, .varies = PER_ITEM },
	{ COL_LINE, EXTRA, "the line where it starts", VIA(tick_row, tick.location, line),
		.needs = V8_NEED_LOCATION, .varies = PER_ITEM },
	{ COL_TIER, EXTRA, "interpreted, baseline, maglev or optimized",
		VIA(tick_row, tick.location, tier), .needs = V8_NEED_LOCATION, .varies = PER_ITEM },
	{ COL_TYPE, EXTRA, "the type of logged code: JS, Builtin, RegExp...",
		VIA(tick_row, tick.location, type), .needs = V8_NEED_LOCATION, .varies = PER_ITEM },
	{ COL_OBJECT, EXTRA, "the library, for native code", VIA(tick_row, tick.location, object),
		.needs = V8_NEED_LOCATION, .varies = PER_ITEM },
	{ COL_RAW, EXTRA, "V8's own label for the code, or the mangled name",
		VIA(tick_row, tick.location, raw), .needs = NAMED, .varies = PER_ITEM },
	{ COL_ENTRY, EXTRA, "in native code, the function that V8 called", COMPUTED(entry_name),
		.needs = NAMED | V8_NEED_ENTRY, .varies = PER_ITEM },
	{ COL_STACK, EXTRA, "the symbols of all frames, from the outermost", COMPUTED(stack),
		.needs = NAMED | V8_NEED_STACK, .varies = PER_ITEM },
	{ COL_LOG, EXTRA, "the log that it is from", MEMBER(tick_row, log_name),
		.varies = PER_ITEM },
	{},
};

void
print_tick(struct output *output, struct tick_row *row)
{
	const struct v8_tick *const tick = &row->tick;

	const struct batch batch = {
		.count = 1,
		.items = tick->stack == STACK_EMPTY && tick->time != NUMBER_UNKNOWN ?
			&tick->dedup_key :
			nullptr,
		.variant = row->log_number,
		.record = row,
	};

	row->times = &tick->time;
	row->addresses = &tick->address;
	output_batch(output, &batch);
}
