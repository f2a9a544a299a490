/* The columns of v8log: those that each kind of record offers, and their values. */
#pragma once

#include "tsv/write/value.h"
#include "v8/events/events.h"

constexpr int NEEDS_SOURCES = 1;

/* clang-format off */
#define TIME { COL_TIME, DEFAULT, 0, "microseconds since the log began" }
#define LOG { COL_LOG, EXTRA, 0, "the log that it is from" }
#define FUNCTION_PARTS \
	{ COL_FUNCTION, EXTRA, 0, "the symbol without its location" }, \
	{ COL_FILE, EXTRA, 0, "the function's script" }, \
	{ COL_LINE, EXTRA, 0, "the line where it starts" }
#define SYMBOL_AT_ADDR \
	{ COL_SYMBOL, DEFAULT, 0, "the function at addr" }, FUNCTION_PARTS, \
	{ COL_TIER, EXTRA, 0, "the tier of its code there" }
/* clang-format on */

static const struct column_def code_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, 0, "where the code was put" },
	{ COL_SIZE, DEFAULT, 0, "its bytes" },
	{ COL_TYPE, DEFAULT, 0, "JS, Builtin, RegExp..." },
	{ COL_TIER, DEFAULT, 0, "interpreted, baseline, maglev or optimized" },
	{ COL_SYMBOL, DEFAULT, 0, "the function and its location, or other code's name" },
	FUNCTION_PARTS,
	{ COL_RAW, EXTRA, 0, "V8's own label for the code" },
	LOG,
	{},
};

static const struct column_def deopt_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, 0, "the optimized code that was given up" },
	{ COL_KIND, DEFAULT, 0, "eager, lazy, soft or dependency-change" },
	{ COL_REASON, DEFAULT, 0, "V8's reason" },
	{ COL_LOCATION, DEFAULT, 0, "FILE:LINE:COLUMN of the cause" },
	SYMBOL_AT_ADDR,
	{ COL_INLINED_AT, EXTRA, 0, "the inlined calls that lead there, from the outermost" },
	{ COL_SIZE, EXTRA, 0, "the bytes of the code" },
	LOG,
	{},
};

static const struct column_def ic_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, 0, "the code that missed its inline cache" },
	{ COL_TYPE, DEFAULT, 0, "LoadIC, KeyedStoreIC..." },
	{ COL_BEFORE, DEFAULT, 0, "the cache's state until then" },
	{ COL_AFTER, DEFAULT, 0, "its new state: monomorphic, polymorphic, megamorphic..." },
	{ COL_KEY, DEFAULT, 0, "the property or index" },
	{ COL_LOCATION, DEFAULT, 0, "FILE:LINE:COLUMN of the access" },
	SYMBOL_AT_ADDR,
	{ COL_MAP, EXTRA, 0, "the object's hidden class" },
	{ COL_MODIFIER, EXTRA, 0, "how elements are handled, such as .OOB" },
	{ COL_REASON, EXTRA, 0, "why the slow way was taken" },
	LOG,
	{},
};

static const struct column_def map_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, 0, "the code that changed a hidden class" },
	{ COL_EVENT, DEFAULT, 0, "Transition, Normalize, Deprecate..." },
	{ COL_FROM, DEFAULT, 0, "the old hidden class" },
	{ COL_TO, DEFAULT, 0, "the new one" },
	{ COL_REASON, DEFAULT, 0, "V8's reason" },
	{ COL_NAME, DEFAULT, 0, "the property or constructor" },
	{ COL_LOCATION, DEFAULT, 0, "FILE:LINE:COLUMN of the change" },
	SYMBOL_AT_ADDR,
	LOG,
	{},
};

static const struct column_def function_columns[] = {
	TIME,
	{ COL_EVENT, DEFAULT, 0, "what was done: parse-function, baseline, turbofan..." },
	{ COL_DURATION, DEFAULT, 0, "the microseconds that it took" },
	{ COL_NAME, DEFAULT, 0, "the function" },
	{ COL_FILE, DEFAULT, 0, "its script" },
	{ COL_OFFSET, DEFAULT, 0, "where it starts in that, in UTF-16 units" },
	{ COL_LENGTH, EXTRA, 0, "how many of those it has" },
	{ COL_SCRIPT, EXTRA, 0, "the script's number" },
	LOG,
	{},
};

static const struct column_def timer_columns[] = {
	TIME,
	{ COL_EVENT, DEFAULT, 0, "enter, exit or mark" },
	{ COL_DEPTH, DEFAULT, 0, "how many other timers are running" },
	{ COL_NAME, DEFAULT, 0, "the timer" },
	{ COL_DURATION, DEFAULT, 0, "on exit, the microseconds since it was entered" },
	LOG,
	{},
};

static const struct column_def script_columns[] = {
	TIME,
	{ COL_EVENT, DEFAULT, 0, "create, deserialize, details, source..." },
	{ COL_SCRIPT, DEFAULT, 0, "the script's number" },
	{ COL_FILE, DEFAULT, 0, "its name" },
	{ COL_TEXT, EXTRA, NEEDS_SOURCES, "its source" },
	LOG,
	{},
};

static const struct column_def library_columns[] = {
	{ COL_START, DEFAULT, 0, "where a range of native code starts" },
	{ COL_END, DEFAULT, 0, "where it ends" },
	{ COL_SIZE, DEFAULT, 0, "its bytes" },
	{ COL_OBJECT, DEFAULT, 0, "its file" },
	LOG,
	{},
};

static const struct column_def kind_count_columns[] = {
	{ COL_KIND, DEFAULT, 0, "a kind of record, as the log spells it" },
	{ COL_COUNT, DEFAULT, 0, "how many there are" },
	{},
};

struct event_row {
	struct v8_event event;
	const char *log_name;
};

static struct value
location_field(const struct v8_location *location, enum column column)
{
	switch (column) {
	case COL_SYMBOL:
		return value_text(location->symbol);
	case COL_FUNCTION:
		return value_text(location->function);
	case COL_LINE:
		return value_number(location->line);
	case COL_TIER:
		return value_text(location->tier);
	default:
		return value_text(location->raw);
	}
}

static struct value
event_field(const void *record, enum column column)
{
	const struct event_row *const row = record;
	const struct v8_event *const event = &row->event;

	/* clang-format off */
	switch (column) {
	case COL_TIME: return value_number(event->time);
	case COL_DURATION: return value_number(event->duration);
	case COL_DEPTH: return value_number(event->depth);
	case COL_ADDR: case COL_START: return value_address(event->address);
	case COL_END: return value_address(event->address + event->size);
	case COL_SIZE: return value_number(event->size);
	case COL_MAP: return value_address(event->map);
	case COL_FROM: return value_address(event->from);
	case COL_TO: return value_address(event->to);
	case COL_SCRIPT: return value_number(event->script);
	case COL_OFFSET: return value_number(event->offset);
	case COL_LENGTH: return value_number(event->length);
	case COL_EVENT: return value_text(event->event);
	case COL_TYPE: case COL_KIND: return value_text(event->type);
	case COL_NAME: case COL_OBJECT: return value_text(event->name);
	case COL_REASON: return value_text(event->reason);
	case COL_LOCATION: return value_text(event->position);
	case COL_FILE: return value_text(event->location != nullptr ? event->location->file : event->file);
	case COL_TEXT: return value_text(event->source);
	case COL_BEFORE: return value_text(event->before);
	case COL_AFTER: return value_text(event->after);
	case COL_KEY: return value_text(event->key);
	case COL_MODIFIER: return value_text(event->modifier);
	case COL_LOG: return value_string(row->log_name);
	case COL_INLINED_AT:
		return event->position.bytes == nullptr ? value_unknown() :
			value_list(event->inlined_at, event->inlined_count);
	default: return location_field(event->location, column);
	}
	/* clang-format on */
}

struct kind_count_row {
	struct table counts;
	uint32_t id;
};

static struct value
kind_count_field(const void *record, enum column column)
{
	const struct kind_count_row *const row = record;

	return column == COL_KIND ? value_text(table_key(&row->counts, row->id)) :
				    value_number(*(uint64_t *)table_value(&row->counts, row->id));
}
