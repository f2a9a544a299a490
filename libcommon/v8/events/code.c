/* The events that are about an address: code, libraries, deoptimizations, caches and maps. */
#include "base/memory.h"
#include "v8/events/records.h"
#include "v8/frames.h"
#include "v8/source/url.h"

constexpr int PASSING_LOCATIONS = 1 << 13;

static const struct v8_location nowhere = { .symbol = TEXT_LITERAL(""),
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
find_location(struct v8_events *events, struct v8_event *event)
{
	event->location = event->code = event->address == NUMBER_NONE ?
		&nowhere :
		v8_isolate_location(&events->log->isolate, event->address, V8_AS_FRAME);
}

/* A line and a column, which are in the script of the code at the event's address. */
static bool
take_location(struct v8_events *events, struct text *rest, struct v8_event *event)
{
	struct v8_isolate *const isolate = &events->log->isolate;

	find_location(events, event);

	struct v8_place place = { .file = event->location->in_script.file };

	if (!v8_take_number_or_none(rest, &place.line) ||
		!v8_take_number_or_none(rest, &place.column))
		return false;
	/* There V8 takes an offset into an inlined function's script for one into its caller's. */
	if (event->location->category == V8_OPTIMIZED) {
		const struct v8_frame frame = v8_frame_at(isolate, event->address, V8_AS_FRAME);

		event->location = v8_frame_function(isolate, &frame);
		place = v8_frame_place(isolate, &frame);
		if (place.file.bytes == nullptr)
			return true;
	} else if (place.file.bytes == nullptr) {
		place.file = event->location->file.bytes != nullptr ? event->location->file :
								      text_of("?");
	} else if (place.column != NUMBER_NONE) {
		v8_script_translate(v8_scripts_mapped(isolate->sources, place.file), &place);
	}

	struct buffer *const text = v8_event_buffer(events);

	if (place.line != NUMBER_NONE && place.column != NUMBER_NONE)
		v8_add_place(text, place);
	event->position = buffer_text(text);
	return true;
}

/* "FILE:LINE:COLUMN" in its original source. */
static struct text
translate(struct v8_events *events, struct text position)
{
	const struct text column = text_after_last(position, ':');
	const struct text rest = { position.bytes,
		position.length - (size_t)min_u64(column.length + 1, position.length) };
	const struct text line = text_after_last(rest, ':');
	AUTO_BUFFER struct buffer file = {};
	AUTO_BUFFER struct buffer text = {};
	struct v8_place place;

	if (line.length == rest.length || !parse_decimal(line, &place.line) ||
		!parse_decimal(column, &place.column))
		return position;
	(void)buffer_reserve(&file, 0);
	v8_add_script_name(&file, (struct text){ rest.bytes, rest.length - line.length - 1 });
	place.file = buffer_text(&file);
	v8_script_translate(v8_scripts_mapped(&events->log->sources, place.file), &place);
	v8_add_place(&text, place);
	return names_intern(&events->names, buffer_text(&text));
}

enum v8_reading
v8_read_code(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	if (record->code == nullptr)
		return V8_OTHER_RECORD;
	if (record->code->creation->is_function)
		v8_log_read_source(events->log);
	/* All code is described here, dead or alive, so the descriptions are not kept for long. */
	if (events->passing_locations.by_key.count == PASSING_LOCATIONS) {
		v8_locations_free(&events->passing_locations);
		v8_locations_init(&events->passing_locations);
	}
	*event = (struct v8_event){
		.time = record->code->creation->time,
		.address = record->code->start,
		.size = record->code->size,
		.location = v8_isolate_describe_in(
			&events->log->isolate, record->code->creation, &events->passing_locations),
	};
	event->code = event->location;
	event->type = event->location->type;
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
	for (const char *end; (end = text_find(rest, joint)) != nullptr; count++) {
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
	for (size_t i = 0; i <= count; i++)
		events->calls[i] = translate(events, events->calls[i]);
	event->position = events->calls[count];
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
	*event = (struct v8_event){ .address = NUMBER_UNKNOWN,
		.location = &v8_unknown_location,
		.code = &v8_unknown_location };
	if (!v8_take_number(&rest, &event->time) || !v8_take_number(&rest, &event->size))
		return V8_BAD_RECORD;
	/* That was all in 2014. */
	if (rest.bytes == nullptr)
		return V8_GOOD_RECORD;
	if (!v8_take_address(&rest, &event->address) || !v8_take_number_or_none(&rest, &inlining) ||
		!v8_take_number_or_none(&rest, &event->offset) ||
		!v8_event_take_text(events, &rest, &event->type) ||
		!v8_take_text(&events->log->isolate.dialect, &rest, &location))
		return V8_BAD_RECORD;
	if (text_starts(event->type, prefix))
		event->type = text_after(event->type, strlen(prefix));
	find_location(events, event);
	split_inlining(events, v8_event_decode(events, location, V8_TEXT_UTF8), event);
	return v8_good_if(v8_event_take_rest(events, rest, &event->reason));
}

static bool
take_ic_state(struct text *rest, struct text *state)
{
	if (!text_split(rest, ',', state) || state->length != 1)
		return false;

	const uint8_t letter = (uint8_t)state->bytes[0];

	if (letter < countof(ic_states) && ic_states[letter] != nullptr)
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

/* In the years of quotes a key had none, and was escaped as a regular expression was. */
static bool
take_key(struct v8_events *events, struct text *rest, struct text *key)
{
	size_t length = 0;

	if (events->log->isolate.dialect.quoting != V8_QUOTED)
		return v8_event_take_text(events, rest, key);
	while (length < rest->length && rest->bytes[length] != ',')
		length += rest->bytes[length] == '\\' ? 2 : 1;
	if (length >= rest->length)
		return false;
	*key = v8_event_decode(events, (struct text){ rest->bytes, length }, V8_TEXT_REGEXP);
	*rest = text_after(*rest, length + 1);
	return true;
}

enum v8_reading
v8_read_ic(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	const struct text kind = record->kind;
	struct text rest = record->fields;

	if (!text_ends(kind, "IC") ||
		(text_find(kind, "Load") == nullptr && text_find(kind, "Store") == nullptr &&
			text_find(kind, "Keyed") == nullptr && !text_starts(kind, "Define")))
		return v8_read_shape(events, record);
	*event = (struct v8_event){ .time = NUMBER_UNKNOWN, .type = kind };

	const bool is_good = take_pointer(&rest, &event->address) &&
		(!has_ic_time(rest) || v8_take_number(&rest, &event->time)) &&
		take_location(events, &rest, event) && take_ic_state(&rest, &event->before) &&
		take_ic_state(&rest, &event->after) && take_pointer(&rest, &event->map) &&
		take_key(events, &rest, &event->key) && text_split(&rest, ',', &event->modifier) &&
		v8_event_take_rest(events, rest, &event->reason);

	event->shape = v8_shape_of(events, event->map);
	return v8_good_if(is_good);
}

enum v8_reading
v8_read_map(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	struct text rest = record->fields;

	if (!text_is(record->kind, "map"))
		return v8_read_shape(events, record);
	*event = (struct v8_event){};

	const bool is_good = text_split(&rest, ',', &event->event) &&
		v8_take_number(&rest, &event->time) && take_pointer(&rest, &event->from) &&
		take_pointer(&rest, &event->to) && take_pointer(&rest, &event->address) &&
		take_location(events, &rest, event) &&
		v8_event_take_text(events, &rest, &event->reason) &&
		v8_event_take_rest(events, rest, &event->name);

	event->from_shape = v8_shape_of(events, event->from);
	event->to_shape = v8_shape_of(events, event->to);
	return v8_good_if(is_good);
}

enum v8_reading
v8_read_library(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	const struct sym_mapping *const library = record->library;

	(void)events;
	if (library == nullptr)
		return V8_OTHER_RECORD;
	*event = (struct v8_event){ .time = NUMBER_NONE,
		.address = library->start,
		.size = library->end - library->start,
		.name = library->name };
	return V8_GOOD_RECORD;
}
