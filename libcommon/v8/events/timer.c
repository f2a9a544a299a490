/* The starts and ends of V8's timers. */
#include "base/memory.h"
#include "v8/events/records.h"

/* An end is matched with a start at most this far back, so that stray ones cost little. */
constexpr size_t SEARCH_LIMIT = 64;

static void
start_timer(struct v8_events *events, struct v8_event *event)
{
	vec_push(&events->timers, (struct v8_open_timer){ table_hash(event->name), event->time });
	event->event = text_of("enter");
}

/* The timers of background threads are in the same log, so they need not nest. */
static void
end_timer(struct v8_events *events, struct v8_event *event)
{
	const uint32_t name_hash = table_hash(event->name);
	struct v8_open_timer *const end = events->timers.at + events->timers.count;

	event->event = text_of("exit");
	event->depth = event->duration = NUMBER_UNKNOWN;
	for (size_t back = 1; back <= min_u64(events->timers.count, SEARCH_LIMIT); back++) {
		struct v8_open_timer *const timer = end - back;

		if (timer->name_hash != name_hash || timer->start > event->time)
			continue;
		event->duration = event->time - timer->start;
		event->depth = --events->timers.count;
		memmove(timer, timer + 1, (back - 1) * sizeof(*timer));
		return;
	}
}

enum v8_reading
v8_read_timer(struct v8_events *events, const struct v8_record *record, struct v8_event *event)
{
	struct text rest = record->fields;

	if (!text_starts(record->kind, "timer-event"))
		return V8_OTHER_RECORD;
	*event = (struct v8_event){
		.event = text_of("mark"), .depth = events->timers.count, .duration = NUMBER_NONE
	};
	if (!v8_event_take_text(events, &rest, &event->name) ||
		!v8_take_number(&rest, &event->time))
		return V8_BAD_RECORD;
	if (text_ends(record->kind, "-start"))
		start_timer(events, event);
	else if (text_ends(record->kind, "-end"))
		end_timer(events, event);
	return V8_GOOD_RECORD;
}
