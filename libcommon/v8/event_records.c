#include "v8/event_records.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "v8/fields.h"

/* An end is matched with a start at most this far down, so that stray ones cost little. */
enum { TIMER_SEARCH_LIMIT = 64 };

static const struct text nothing = TEXT_LITERAL("");

static const struct v8_place nowhere = { .symbol = TEXT_LITERAL(""),
	.function = TEXT_LITERAL(""),
	.file = TEXT_LITERAL(""),
	.line = NUMBER_NONE,
	.tier = TEXT_LITERAL("") };

static const char *const ic_states[128] = {
	['X'] = "no-feedback",
	['0'] = "uninitialized",
	['.'] = "premonomorphic",
	['1'] = "monomorphic",
	['^'] = "recompute-handler",
	['P'] = "polymorphic",
	['N'] = "megamorphic",
	['D'] = "megadom",
	['G'] = "generic",
};

static enum v8_reading
good_if(bool is_good)
{
	return is_good ? V8_GOOD_RECORD : V8_BAD_RECORD;
}

static struct buffer *
new_text(struct v8_events *events)
{
	struct buffer *const text = &events->texts[events->text_count++];

	text->length = 0;
	(void)buffer_reserve(text, 0);
	return text;
}

static struct text
decode(struct v8_events *events, struct text field, enum v8_text_kind kind)
{
	struct buffer *const text = new_text(events);

	v8_add_text(text, &events->log->isolate.dialect, field, kind);
	return buffer_text(text);
}

static bool
take_text(struct v8_events *events, struct text *rest, struct text *text)
{
	if (!v8_take_text(&events->log->isolate.dialect, rest, text))
		return false;
	*text = decode(events, *text, V8_TEXT_PLAIN);
	return true;
}

static bool
take_rest(struct v8_events *events, struct text rest, struct text *text)
{
	if (rest.bytes != NULL)
		*text = decode(events, rest, V8_TEXT_PLAIN);
	return rest.bytes != NULL;
}

/* An address of 0 is none. */
static bool
take_pointer(struct text *rest, uint64_t *address)
{
	if (!v8_take_address(rest, address))
		return false;
	*address = *address != 0 ? *address : NUMBER_NONE;
	return true;
}

static void
find_place(struct v8_events *events, struct v8_event *event)
{
	event->place = event->address == NUMBER_NONE ?
		&nowhere :
		v8_isolate_place(&events->log->isolate, event->address, V8_AS_FRAME);
}

/* A line and a column, which are in the script of the code at the event's address. */
static bool
take_location(struct v8_events *events, struct text *rest, struct v8_event *event)
{
	uint64_t line;
	uint64_t column;

	find_place(events, event);
	if (!v8_take_number_or_none(rest, &line) || !v8_take_number_or_none(rest, &column))
		return false;

	struct buffer *const text = new_text(events);

	if (line != NUMBER_NONE && column != NUMBER_NONE) {
		buffer_add(
			text, event->place->file.bytes != NULL ? event->place->file : text_of("?"));
		buffer_printf(text, ":%" PRIu64 ":%" PRIu64, line, column);
	}
	event->location = buffer_text(text);
	return true;
}

enum v8_reading
v8_read_code(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	if (record->code == NULL)
		return V8_OTHER_RECORD;
	*event = (struct v8_event){
		.time = record->code->creation->time,
		.address = record->code->start,
		.size = record->code->size,
		.place = v8_isolate_describe(&events->log->isolate, record->code),
	};
	event->type = event->place->type;
	return V8_GOOD_RECORD;
}

/* "<FILE:LINE:COLUMN>", and " inlined at <...>" for each call from the innermost out. */
static void
split_inlining(struct v8_events *events, struct text rest, struct v8_event *event)
{
	static const char joint[] = "> inlined at <";
	size_t count = 0;

	if (!text_starts(rest, "<") || !text_ends(rest, ">") || text_is(rest, "<unknown>"))
		return;
	rest = (struct text){ rest.bytes + 1, rest.length - 2 };
	for (const char *end; (end = text_find(rest, joint)) != NULL; count++) {
		events->calls = grow(
			events->calls, &events->call_capacity, count + 1, sizeof(rest));
		events->calls[count] = (struct text){ rest.bytes, (size_t)(end - rest.bytes) };
		rest = text_after(rest, events->calls[count].length + strlen(joint));
	}
	events->calls = grow(events->calls, &events->call_capacity, count + 1, sizeof(rest));
	events->calls[count] = rest;
	for (size_t low = 0, high = count; low < high; low++, high--) {
		const struct text inner = events->calls[low];

		events->calls[low] = events->calls[high];
		events->calls[high] = inner;
	}
	event->location = events->calls[count];
	event->inlined_at = events->calls;
	event->inlined_count = count;
}

enum v8_reading
v8_read_deopt(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	static const char prefix[] = "deopt-";
	struct text rest = record->fields;
	struct text location;
	uint64_t inlining;

	if (!text_is(record->kind, "code-deopt"))
		return V8_OTHER_RECORD;
	*event = (struct v8_event){ .address = NUMBER_UNKNOWN, .place = &v8_unknown_place };
	if (!v8_take_number(&rest, &event->time) || !v8_take_number(&rest, &event->size))
		return V8_BAD_RECORD;
	/* That was all in 2014. */
	if (rest.bytes == NULL)
		return V8_GOOD_RECORD;
	if (!v8_take_address(&rest, &event->address) || !v8_take_number_or_none(&rest, &inlining) ||
		!v8_take_number_or_none(&rest, &event->offset) ||
		!take_text(events, &rest, &event->type) ||
		!v8_take_text(&events->log->isolate.dialect, &rest, &location))
		return V8_BAD_RECORD;
	if (text_starts(event->type, prefix))
		event->type = text_after(event->type, strlen(prefix));
	find_place(events, event);
	split_inlining(events, decode(events, location, V8_TEXT_UTF8), event);
	return good_if(take_rest(events, rest, &event->reason));
}

static bool
take_ic_state(struct text *rest, struct text *state)
{
	if (!text_split(rest, ',', state) || state->length != 1)
		return false;

	const uint8_t letter = (uint8_t)state->bytes[0];

	if (letter < COUNT_OF(ic_states) && ic_states[letter] != NULL)
		*state = text_of(ic_states[letter]);
	return true;
}

/* Until V8 8.4 there is no time, so the map comes a field sooner. */
static bool
has_ic_time(struct text rest)
{
	struct text field;

	for (int i = 0; i < 4; i++)
		(void)text_split(&rest, ',', &field);
	return !has_hex_prefix(rest);
}

enum v8_reading
v8_read_ic(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	const struct text kind = record->kind;
	struct text rest = record->fields;

	if (!text_ends(kind, "IC") ||
		(text_find(kind, "Load") == NULL && text_find(kind, "Store") == NULL &&
			text_find(kind, "Keyed") == NULL && !text_starts(kind, "Define")))
		return V8_OTHER_RECORD;
	*event = (struct v8_event){ .time = NUMBER_UNKNOWN, .type = kind };
	return good_if(take_pointer(&rest, &event->address) &&
		(!has_ic_time(rest) || v8_take_number(&rest, &event->time)) &&
		take_location(events, &rest, event) && take_ic_state(&rest, &event->before) &&
		take_ic_state(&rest, &event->after) && take_pointer(&rest, &event->map) &&
		take_text(events, &rest, &event->key) && text_split(&rest, ',', &event->modifier) &&
		take_rest(events, rest, &event->reason));
}

enum v8_reading
v8_read_map(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	struct text rest = record->fields;

	if (!text_is(record->kind, "map"))
		return V8_OTHER_RECORD;
	*event = (struct v8_event){ 0 };
	return good_if(text_split(&rest, ',', &event->event) &&
		v8_take_number(&rest, &event->time) && take_pointer(&rest, &event->from) &&
		take_pointer(&rest, &event->to) && take_pointer(&rest, &event->address) &&
		take_location(events, &rest, event) && take_text(events, &rest, &event->reason) &&
		take_rest(events, rest, &event->name));
}

static struct text *
script_name(struct v8_events *events, uint64_t script)
{
	return table_value(
		&events->scripts, table_intern(&events->scripts, table_number_key(&script)));
}

static bool
take_script_name(struct v8_events *events, struct text *rest, struct v8_event *event)
{
	struct text name;

	if (!v8_take_number(rest, &event->script) || !take_text(events, rest, &name))
		return false;
	if (!text_is(name, "<unknown>"))
		*script_name(events, event->script) = names_intern(&events->script_names, name);
	return true;
}

enum v8_reading
v8_read_script(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	static const char prefix[] = "script-";
	const bool is_source = text_is(record->kind, "script-source");
	struct text rest = record->fields;
	bool is_good;

	if (!is_source && !text_is(record->kind, "script") &&
		!text_is(record->kind, "script-details"))
		return V8_OTHER_RECORD;
	*event = (struct v8_event){ .time = NUMBER_NONE, .source = nothing };
	if (text_starts(record->kind, prefix)) {
		event->event = text_after(record->kind, strlen(prefix));
		is_good = take_script_name(events, &rest, event) && rest.bytes != NULL;
	} else {
		is_good = text_split(&rest, ',', &event->event) &&
			v8_take_number_or_none(&rest, &event->script) &&
			v8_take_number(&rest, &event->time);
	}
	if (!is_good)
		return V8_BAD_RECORD;
	if (is_source && events->log->wants_sources)
		event->source = events->log->lines.is_shortened ?
			(struct text){ 0 } :
			decode(events, rest, V8_TEXT_PLAIN);
	event->file = *script_name(events, event->script);
	return V8_GOOD_RECORD;
}

/* From milliseconds, as C++ prints a double. */
static bool
take_duration(struct text *rest, uint64_t *microseconds)
{
	struct text field;
	char *end;

	if (!text_split(rest, ',', &field) || rest->bytes == NULL || field.length == 0)
		return false;

	const double rounded = strtod(field.bytes, &end) * 1000 + 0.5;

	if (end != field.bytes + field.length || !(rounded >= 0 && rounded < (double)INT64_MAX))
		return false;
	*microseconds = (uint64_t)rounded;
	return true;
}

enum v8_reading
v8_read_function(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	struct text rest = record->fields;
	uint64_t end;

	if (!text_is(record->kind, "function")) {
		(void)v8_read_script(events, record, event);
		return V8_OTHER_RECORD;
	}
	*event = (struct v8_event){ 0 };
	if (!text_split(&rest, ',', &event->event) ||
		!v8_take_number_or_none(&rest, &event->script) ||
		!v8_take_number_or_none(&rest, &event->offset) ||
		!v8_take_number_or_none(&rest, &end) || !take_duration(&rest, &event->duration) ||
		!v8_take_number(&rest, &event->time))
		return V8_BAD_RECORD;
	event->length = end != NUMBER_NONE && event->offset <= end ? end - event->offset :
								     NUMBER_NONE;
	event->file = *script_name(events, event->script);
	if (rest.bytes == NULL)
		return V8_BAD_RECORD;

	/* This one event escapes the bytes of a name, from V8 13 on. */
	const bool is_utf8 = text_is(event->event, "parse-function") &&
		v8_is_since(&events->log->isolate.dialect, V8_VERSION(13, 0));

	event->name = decode(events, rest, is_utf8 ? V8_TEXT_UTF8 : V8_TEXT_PLAIN);
	return V8_GOOD_RECORD;
}

static void
start_timer(struct v8_events *events, struct v8_event *event)
{
	events->timers = grow(events->timers, &events->timer_capacity, events->timer_count + 1,
		sizeof(*events->timers));
	events->timers[events->timer_count++] = (struct v8_open_timer){ table_hash(event->name),
		event->time };
	event->event = text_of("enter");
}

static void
end_timer(struct v8_events *events, struct v8_event *event)
{
	const uint32_t name_hash = table_hash(event->name);

	event->event = text_of("exit");
	event->depth = event->duration = NUMBER_UNKNOWN;
	for (size_t i = events->timer_count;
		i-- > 0 && events->timer_count - i <= TIMER_SEARCH_LIMIT;) {
		if (events->timers[i].name_hash == name_hash &&
			events->timers[i].start <= event->time) {
			event->duration = event->time - events->timers[i].start;
			event->depth = events->timer_count = i;
			return;
		}
	}
}

enum v8_reading
v8_read_timer(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	struct text rest = record->fields;

	if (!text_starts(record->kind, "timer-event"))
		return V8_OTHER_RECORD;
	*event = (struct v8_event){
		.event = text_of("mark"), .depth = events->timer_count, .duration = NUMBER_NONE
	};
	if (!take_text(events, &rest, &event->name) || !v8_take_number(&rest, &event->time))
		return V8_BAD_RECORD;
	if (text_ends(record->kind, "-start"))
		start_timer(events, event);
	else if (text_ends(record->kind, "-end"))
		end_timer(events, event);
	return V8_GOOD_RECORD;
}

enum v8_reading
v8_read_library(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	const struct sym_mapping *const library = record->library;

	(void)events;
	if (library == NULL)
		return V8_OTHER_RECORD;
	*event = (struct v8_event){ .time = NUMBER_NONE,
		.address = library->start,
		.size = library->end - library->start,
		.name = library->name };
	return V8_GOOD_RECORD;
}
