#include "columns.h"

static struct value
range_end(const void *record, size_t)
{
	const struct event_row *const row = record;

	return value_address(row->event.address + row->event.size);
}

static struct value
inlined_at(const void *record, size_t)
{
	const struct event_row *const row = record;

	return row->event.position.bytes != nullptr ?
		value_list(row->event.inlined_at, row->event.inlined_count) :
		value_unknown();
}

#define TIME \
	{ COL_TIME, DEFAULT, "microseconds since the log began", MEMBER(event_row, event.time) }
#define LOG { COL_LOG, EXTRA, "the log that it is from", MEMBER(event_row, log_name) }
#define FUNCTION_PARTS \
	{ COL_FUNCTION, EXTRA, "the symbol without its location", \
		VIA(event_row, event.location, function) }, \
		{ COL_FILE, EXTRA, "the function's script", \
			VIA(event_row, event.location, file) }, \
	{ \
		COL_LINE, EXTRA, "the line where it starts", VIA(event_row, event.location, line) \
	}
#define SYMBOL_AT_ADDR \
	{ COL_SYMBOL, DEFAULT, "the function at addr", VIA(event_row, event.location, symbol) }, \
		FUNCTION_PARTS, \
	{ \
		COL_TIER, EXTRA, "the tier of its code there", VIA(event_row, event.code, tier) \
	}

const struct column_def code_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, "where the code was put", ADDRESS_OR_MARK(event_row, event.address) },
	{ COL_SIZE, DEFAULT, "its bytes", MEMBER(event_row, event.size) },
	{ COL_TYPE, DEFAULT, "JS, Builtin, RegExp...", MEMBER(event_row, event.type) },
	{ COL_TIER, DEFAULT, "interpreted, baseline, maglev or optimized",
		VIA(event_row, event.code, tier) },
	{ COL_SYMBOL, DEFAULT, "the function and its location, or other code's name",
		VIA(event_row, event.location, symbol) },
	FUNCTION_PARTS,
	{ COL_RAW, EXTRA, "V8's own label for the code", VIA(event_row, event.location, raw) },
	LOG,
	{},
};

const struct column_def deopt_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, "the optimized code that was given up",
		ADDRESS_OR_MARK(event_row, event.address) },
	{ COL_KIND, DEFAULT, "eager, lazy, soft or dependency-change",
		MEMBER(event_row, event.type) },
	{ COL_REASON, DEFAULT, "V8's reason", MEMBER(event_row, event.reason) },
	{ COL_LOCATION, DEFAULT, "FILE:LINE:COLUMN of the cause",
		MEMBER(event_row, event.position) },
	SYMBOL_AT_ADDR,
	{ COL_INLINED_AT, EXTRA, "the inlined calls that lead there, from the outermost",
		COMPUTED(inlined_at) },
	{ COL_SIZE, EXTRA, "the bytes of the code", MEMBER(event_row, event.size) },
	LOG,
	{},
};

const struct column_def ic_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, "the code that missed its inline cache",
		ADDRESS_OR_MARK(event_row, event.address) },
	{ COL_TYPE, DEFAULT, "LoadIC, KeyedStoreIC...", MEMBER(event_row, event.type) },
	{ COL_BEFORE, DEFAULT, "the cache's state until then", MEMBER(event_row, event.before) },
	{ COL_AFTER, DEFAULT, "its new state: monomorphic, polymorphic, megamorphic...",
		MEMBER(event_row, event.after) },
	{ COL_KEY, DEFAULT, "the property or index", MEMBER(event_row, event.key) },
	{ COL_LOCATION, DEFAULT, "FILE:LINE:COLUMN of the access",
		MEMBER(event_row, event.position) },
	SYMBOL_AT_ADDR,
	{ COL_MAP, EXTRA, "the object's hidden class", ADDRESS_OR_MARK(event_row, event.map) },
	{ COL_CLASS, EXTRA, "its constructor and properties, with --log-maps",
		MEMBER(event_row, event.shape), .needs = NEEDS_SHAPES },
	{ COL_MODIFIER, EXTRA, "how elements are handled, such as .OOB",
		MEMBER(event_row, event.modifier) },
	{ COL_REASON, EXTRA, "why the slow way was taken", MEMBER(event_row, event.reason) },
	LOG,
	{},
};

const struct column_def map_columns[] = {
	TIME,
	{ COL_ADDR, DEFAULT, "the code that changed a hidden class",
		ADDRESS_OR_MARK(event_row, event.address) },
	{ COL_EVENT, DEFAULT, "Transition, Normalize, Deprecate...",
		MEMBER(event_row, event.event) },
	{ COL_FROM, DEFAULT, "the old hidden class", ADDRESS_OR_MARK(event_row, event.from) },
	{ COL_TO, DEFAULT, "the new one", ADDRESS_OR_MARK(event_row, event.to) },
	{ COL_REASON, DEFAULT, "V8's reason", MEMBER(event_row, event.reason) },
	{ COL_NAME, DEFAULT, "the property or constructor", MEMBER(event_row, event.name) },
	{ COL_LOCATION, DEFAULT, "FILE:LINE:COLUMN of the change",
		MEMBER(event_row, event.position) },
	SYMBOL_AT_ADDR,
	{ COL_FROM_CLASS, EXTRA, "the old class's constructor and properties",
		MEMBER(event_row, event.from_shape), .needs = NEEDS_SHAPES },
	{ COL_TO_CLASS, EXTRA, "those of the new one", MEMBER(event_row, event.to_shape),
		.needs = NEEDS_SHAPES },
	LOG,
	{},
};

const struct column_def function_columns[] = {
	TIME,
	{ COL_EVENT, DEFAULT, "what was done: parse-function, baseline, turbofan...",
		MEMBER(event_row, event.event) },
	{ COL_DURATION, DEFAULT, "the microseconds that it took",
		MEMBER(event_row, event.duration) },
	{ COL_NAME, DEFAULT, "the function", MEMBER(event_row, event.name) },
	{ COL_FILE, DEFAULT, "its script", MEMBER(event_row, event.file) },
	{ COL_OFFSET, DEFAULT, "where it starts in that, in UTF-16 units",
		MEMBER(event_row, event.offset) },
	{ COL_LENGTH, EXTRA, "how many of those it has", MEMBER(event_row, event.length) },
	{ COL_SCRIPT, EXTRA, "the script's number", MEMBER(event_row, event.script) },
	LOG,
	{},
};

const struct column_def timer_columns[] = {
	TIME,
	{ COL_EVENT, DEFAULT, "enter, exit or mark", MEMBER(event_row, event.event) },
	{ COL_DEPTH, DEFAULT, "how many other timers are running", MEMBER(event_row, event.depth) },
	{ COL_NAME, DEFAULT, "the timer", MEMBER(event_row, event.name) },
	{ COL_DURATION, DEFAULT, "on exit, the microseconds since it was entered",
		MEMBER(event_row, event.duration) },
	LOG,
	{},
};

const struct column_def script_columns[] = {
	TIME,
	{ COL_EVENT, DEFAULT, "create, deserialize, details, source...",
		MEMBER(event_row, event.event) },
	{ COL_SCRIPT, DEFAULT, "the script's number", MEMBER(event_row, event.script) },
	{ COL_FILE, DEFAULT, "its name", MEMBER(event_row, event.file) },
	{ COL_TEXT, EXTRA, "its source", MEMBER(event_row, event.source), .needs = NEEDS_SOURCES },
	LOG,
	{},
};

const struct column_def library_columns[] = {
	{ COL_START, DEFAULT, "where a range of native code starts",
		ADDRESS(event_row, event.address) },
	{ COL_END, DEFAULT, "where it ends", COMPUTED(range_end) },
	{ COL_SIZE, DEFAULT, "its bytes", MEMBER(event_row, event.size) },
	{ COL_OBJECT, DEFAULT, "its file", MEMBER(event_row, event.name) },
	LOG,
	{},
};

const struct column_def kind_count_columns[] = {
	{ COL_KIND, DEFAULT, "a kind of record, as the log spells it", MEMBER(kind_count, kind) },
	{ COL_COUNT, DEFAULT, "how many there are", MEMBER(kind_count, count) },
	{},
};
