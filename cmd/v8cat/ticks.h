/* v8cat on a log: the columns of a tick, and their values. */
#pragma once

#include "tsv/write/output.h"
#include "tsv/write/stack_formatter.h"
#include "v8/ticks.h"

constexpr int NAMED = V8_NEED_LOCATION | V8_NEED_SYMBOLS;

static const struct column_def tick_columns[] = {
	{ COL_TIME, DEFAULT, 0, "microseconds since the log began; called first under -s" },
	{ COL_ADDR, DEFAULT, 0, "the sampled address" },
	{ COL_STATE, DEFAULT, 0, "what V8 said it was doing: JS, GC, COMPILER..." },
	{ COL_CATEGORY, DEFAULT, NAMED | V8_NEED_CATEGORY,
		"the kind of work: optimized, ic, gc..." },
	{ COL_SYMBOL, DEFAULT, NAMED, "the function and its location, or other code's name" },
	{ COL_COUNT, EXTRA, 0, "how many ticks the row stands for; a default under -s" },
	{ COL_FUNCTION, EXTRA, NAMED, "the symbol without its location" },
	{ COL_FILE, EXTRA, V8_NEED_LOCATION, "the function's script" },
	{ COL_LINE, EXTRA, V8_NEED_LOCATION, "the line where it starts" },
	{ COL_TIER, EXTRA, V8_NEED_LOCATION, "interpreted, baseline, maglev or optimized" },
	{ COL_TYPE, EXTRA, V8_NEED_LOCATION, "the type of logged code: JS, Builtin, RegExp..." },
	{ COL_OBJECT, EXTRA, V8_NEED_LOCATION, "the library, for native code" },
	{ COL_RAW, EXTRA, NAMED, "V8's own label for the code, or the mangled name" },
	{ COL_ENTRY, EXTRA, NAMED | V8_NEED_ENTRY, "in native code, the function that V8 called" },
	{ COL_STACK, EXTRA, NAMED | V8_NEED_STACK,
		"the symbols of all frames, from the outermost" },
	{ COL_LOG, EXTRA, 0, "the log that it is from" },
	{},
};

struct tick_row {
	struct v8_tick tick;
	const char *log_name;
	uint32_t log_number;
	struct stack_formatter *formatter;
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
		return value_text(
			row->is_short ? tick->location->function : tick->location->symbol);
	case COL_FUNCTION:
		return value_text(tick->location->function);
	case COL_FILE:
		return value_text(tick->location->file);
	case COL_LINE:
		return value_number(tick->location->line);
	case COL_TIER:
		return value_text(tick->location->tier);
	case COL_TYPE:
		return value_text(tick->location->type);
	case COL_OBJECT:
		return value_text(tick->location->object);
	case COL_RAW:
		return value_text(tick->location->raw);
	case COL_ENTRY:
		return tick->entry != nullptr ? value_text(tick->entry->symbol) : value_none();
	case COL_STACK:
		return value_stack(row->formatter, tick->stack);
	case COL_LOG:
		return value_string(row->log_name);
	default:
		return value_number(1);
	}
}

static struct text
frame_name(const void *locations, uint32_t frame)
{
	return v8_frame_name(locations, frame);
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
			&tick->dedup_key :
			nullptr,
		.variant = row->log_number,
		.field = tick_field,
		.source = row,
	};

	output_batch(output, &batch);
}
