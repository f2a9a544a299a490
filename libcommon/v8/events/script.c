/* The events that are about a script by its number: its own, and those of its functions. */
#include <stdlib.h>

#include "v8/events/records.h"

static struct text *
script_name(struct v8_events *events, uint64_t script)
{
	return table_get(&events->scripts, table_number_key(&script));
}

static bool
take_script_name(struct v8_events *events, struct text *rest, struct v8_event *event)
{
	struct text name;

	if (!v8_take_number(rest, &event->script) || !v8_event_take_text(events, rest, &name))
		return false;
	if (!text_is(name, "<unknown>"))
		*script_name(events, event->script) = names_intern(&events->names, name);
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
	*event = (struct v8_event){ .time = NUMBER_NONE, .source = text_of("") };
	if (text_starts(record->kind, prefix)) {
		event->event = text_after(record->kind, strlen(prefix));
		is_good = take_script_name(events, &rest, event) && rest.bytes != nullptr;
	} else {
		is_good = text_split(&rest, ',', &event->event) &&
			v8_take_number_or_none(&rest, &event->script) &&
			v8_take_number(&rest, &event->time);
	}
	if (!is_good)
		return V8_BAD_RECORD;
	if (is_source && events->log->wants_sources)
		event->source = events->log->lines.is_shortened ?
			(struct text){} :
			v8_event_decode(events, rest, V8_TEXT_PLAIN);
	event->file = *script_name(events, event->script);
	return V8_GOOD_RECORD;
}

/* From milliseconds, as C++ prints a double. */
static bool
take_duration(struct text *rest, uint64_t *microseconds)
{
	struct text field;
	char *end;

	if (!text_split(rest, ',', &field) || rest->bytes == nullptr || field.length == 0)
		return false;

	const double rounded = strtod(field.bytes, &end) * 1000 + 0.5;

	if (end != field.bytes + field.length || !(rounded >= 0 && rounded < (double)INT64_MAX))
		return false;
	*microseconds = (uint64_t)rounded;
	return true;
}

/* This event swaps the bytes of a name in UTF-16, which is then told only if all are escaped. */
static struct text
decode_full_parse(struct v8_events *events, struct text name)
{
	constexpr size_t width = sizeof("\\uHHHH") - 1;
	struct buffer *const swapped = v8_event_buffer(events);

	if (text_find(name, "\\u") == nullptr && text_find(name, "\\x00") == nullptr)
		return v8_event_decode(events, name, V8_TEXT_PLAIN);
	for (; name.length >= width && text_starts(name, "\\u"); name = text_after(name, width))
		buffer_printf(swapped, "\\u%.2s%.2s", name.bytes + 4, name.bytes + 2);
	return name.length == 0 ? v8_event_decode(events, buffer_text(swapped), V8_TEXT_PLAIN) :
				  (struct text){};
}

enum v8_reading
v8_read_function(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	struct text rest = record->fields;
	uint64_t end;

	/* The records of scripts give the names for their numbers. */
	if (!text_is(record->kind, "function"))
		return v8_read_script(events, record, event) == V8_BAD_RECORD ? V8_BAD_RECORD :
										V8_OTHER_RECORD;
	*event = (struct v8_event){};
	if (!text_split(&rest, ',', &event->event) ||
		!v8_take_number_or_none(&rest, &event->script) ||
		!v8_take_number_or_none(&rest, &event->offset) ||
		!v8_take_number_or_none(&rest, &end) || !take_duration(&rest, &event->duration) ||
		!v8_take_number(&rest, &event->time))
		return V8_BAD_RECORD;
	event->length = end != NUMBER_NONE && event->offset <= end ? end - event->offset :
								     NUMBER_NONE;
	event->file = *script_name(events, event->script);
	if (rest.bytes == nullptr)
		return V8_BAD_RECORD;

	/* This one event escapes the bytes of a name, from V8 13 on. */
	const bool is_utf8 = text_is(event->event, "parse-function") &&
		v8_is_since(&events->log->isolate.dialect, V8_VERSION(13, 0));

	event->name = text_is(event->event, "full-parse") ?
		decode_full_parse(events, rest) :
		v8_event_decode(events, rest, is_utf8 ? V8_TEXT_UTF8 : V8_TEXT_PLAIN);
	return V8_GOOD_RECORD;
}
