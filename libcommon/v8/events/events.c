#include <stdlib.h>

#include "base/memory.h"
#include "v8/events/records.h"

static const struct {
	const char *name;
	v8_event_reader *read;
	const char *flag; /* that has V8 write them */
} kinds[V8_EVENT_KINDS] = {
	[V8_EVENT_CODE] = { "code", v8_read_code, "--prof or --log-code" },
	[V8_EVENT_DEOPT] = { "deopt", v8_read_deopt, "--log-deopt (before Node 16, --prof)" },
	[V8_EVENT_IC] = { "ic", v8_read_ic, "--log-ic (before Node 16, --trace-ic)" },
	[V8_EVENT_MAP] = { "map", v8_read_map, "--log-maps (before Node 16, --trace-maps)" },
	[V8_EVENT_FUNCTION] = { "function", v8_read_function, "--log-function-events" },
	[V8_EVENT_TIMER] = { "timer", v8_read_timer, "--log-internal-timer-events" },
	[V8_EVENT_SCRIPT] = { "script", v8_read_script, "--log-function-events" },
	[V8_EVENT_LIBRARY] = { "library", v8_read_library, "--prof" },
};

enum v8_event_kind
v8_event_kind_named(const char *name)
{
	enum v8_event_kind kind = 0;

	while (kind < V8_EVENT_KINDS && strcmp(name, kinds[kind].name) != 0)
		kind++;
	return kind;
}

struct v8_events *
v8_events_open(struct v8_log *log, enum v8_event_kind kind, const struct selection *selection,
	bool wants_shapes)
{
	struct v8_events *const events = allocate(1, sizeof(*events));

	*events = (struct v8_events){
		.log = log, .kind = kind, .selection = selection, .wants_shapes = wants_shapes
	};
	table_init(&events->scripts, sizeof(struct text));
	table_init(&events->shapes, sizeof(struct text));
	names_init(&events->names);
	v8_locations_init(&events->passing_locations);
	return events;
}

void
v8_events_close(struct v8_events *events)
{
	for (size_t i = 0; i < V8_EVENT_TEXTS; i++)
		buffer_free(&events->texts[i]);
	table_free(&events->scripts);
	table_free(&events->shapes);
	names_free(&events->names);
	v8_locations_free(&events->passing_locations);
	free(events->calls);
	free(events->timers.at);
	free(events);
}

struct buffer *
v8_event_buffer(struct v8_events *events)
{
	struct buffer *const text = &events->texts[events->text_count++];

	text->length = 0;
	(void)buffer_reserve(text, 0);
	return text;
}

struct text
v8_event_decode(struct v8_events *events, struct text field, enum v8_text_kind kind)
{
	struct buffer *const text = v8_event_buffer(events);

	v8_add_text(text, &events->log->isolate.dialect, field, kind);
	return buffer_text(text);
}

bool
v8_event_take_text(struct v8_events *events, struct text *rest, struct text *text)
{
	if (!v8_take_text(&events->log->isolate.dialect, rest, text))
		return false;
	*text = v8_event_decode(events, *text, V8_TEXT_PLAIN);
	return true;
}

bool
v8_event_take_rest(struct v8_events *events, struct text rest, struct text *text)
{
	if (rest.bytes != nullptr)
		*text = v8_event_decode(events, rest, V8_TEXT_PLAIN);
	return rest.bytes != nullptr;
}

static void
follow_isolate(struct v8_events *events)
{
	if (events->generation == events->log->generation)
		return;
	events->generation = events->log->generation;
	events->timers.count = 0;
	table_free(&events->shapes);
	table_init(&events->shapes, sizeof(struct text));
	table_free(&events->scripts);
	table_init(&events->scripts, sizeof(struct text));
}

/* A record without a time is left out by any range of times. */
static bool
is_chosen(const struct selection *selection, const struct v8_event *event)
{
	return selects_address(selection, event->address) &&
		(range_is_all(selection->time) ||
			(event->time < NUMBER_NONE && range_holds(selection->time, event->time)));
}

static void
end_file(struct v8_events *events)
{
	const struct line_reader *const lines = &events->log->lines;

	if (!events->file_has_events && lines_are_sound(lines))
		report_add(lines->report, STATUS_OK,
			"%s: holds no %s records; if there are any, V8 writes them with %s",
			lines_name(lines), kinds[events->kind].name, kinds[events->kind].flag);
	if (events->file_lacks_times && !range_is_all(events->selection->time))
		report_add(lines->report, STATUS_FAILED,
			"%s: -t cannot be used: this version of V8 gives %s records no time",
			lines_name(lines), kinds[events->kind].name);
	events->file_has_events = events->file_lacks_times = false;
}

bool
v8_events_next(struct v8_events *events, struct v8_event *event)
{
	struct v8_record record;

	while (v8_log_next(events->log, &record)) {
		follow_isolate(events);
		events->text_count = 0;

		const enum v8_reading reading = kinds[events->kind].read(events, &record, event);

		if (reading == V8_BAD_RECORD)
			v8_log_reject(events->log);
		if (reading != V8_GOOD_RECORD)
			continue;
		events->file_has_events = true;
		events->file_lacks_times |= event->time == NUMBER_UNKNOWN;
		if (is_chosen(events->selection, event))
			return true;
	}
	end_file(events);
	return false;
}
