/* The inside of events.h: a reader for each kind. */
#pragma once

#include "base/vec.h"
#include "v8/events/events.h"
#include "v8/fields.h"

struct v8_open_timer {
	uint32_t name_hash;
	uint64_t start;
};

constexpr int V8_EVENT_TEXTS = 4;

struct v8_events {
	struct v8_log *log;
	enum v8_event_kind kind;
	const struct selection *selection;
	bool wants_shapes;
	bool file_has_events;
	bool file_lacks_times;

	/* For the event at hand. */
	struct buffer texts[V8_EVENT_TEXTS];
	size_t text_count;
	struct text *calls;
	size_t call_capacity;
	struct v8_locations passing_locations;

	/* For the isolate at hand. */
	uint64_t generation;
	struct table scripts; /* the name of each, by its number */
	struct table shapes;  /* of each hidden class, by its address */
	struct names names;
	VEC(struct v8_open_timer) timers;
};

enum v8_reading { V8_OTHER_RECORD, V8_GOOD_RECORD, V8_BAD_RECORD };

typedef enum v8_reading v8_event_reader(
	struct v8_events *, const struct v8_record *, struct v8_event *);

v8_event_reader v8_read_code, v8_read_deopt, v8_read_ic, v8_read_map, v8_read_function,
	v8_read_timer, v8_read_script, v8_read_library;

/* Learn from a record about a hidden class, which is no event. */
enum v8_reading v8_read_shape(struct v8_events *, const struct v8_record *);
struct text v8_shape_of(struct v8_events *, uint64_t map);

static inline enum v8_reading
v8_good_if(bool is_good)
{
	return is_good ? V8_GOOD_RECORD : V8_BAD_RECORD;
}

/* An empty buffer, one of the V8_EVENT_TEXTS that an event may use. So do the next three. */
struct buffer *v8_event_buffer(struct v8_events *);

struct text v8_event_decode(struct v8_events *, struct text field, enum v8_text_kind);

/* Decode the next field, or all that is left. These return false if there is none. */
[[nodiscard]] bool v8_event_take_text(struct v8_events *, struct text *rest, struct text *text);
[[nodiscard]] bool v8_event_take_rest(struct v8_events *, struct text rest, struct text *text);
