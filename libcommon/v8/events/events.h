/* The records of a log other than its ticks, each kind in one shape for all versions of V8. */
#pragma once

#include "v8/log.h"

enum v8_event_kind {
	V8_EVENT_CODE,
	V8_EVENT_DEOPT,
	V8_EVENT_IC,
	V8_EVENT_MAP,
	V8_EVENT_FUNCTION,
	V8_EVENT_TIMER,
	V8_EVENT_SCRIPT,
	V8_EVENT_LIBRARY,
	V8_EVENT_KINDS
};

/*
 * v8log(1) says which members each kind has. Numbers may be NUMBER_NONE or NUMBER_UNKNOWN; a text
 * with NULL bytes is unknown. It all lasts until the next read.
 */
struct v8_event {
	uint64_t time, duration, depth;
	uint64_t address, size;
	const struct v8_location *code;     /* the machine's */
	const struct v8_location *location; /* that, or the function that was inlined there */
	uint64_t map, from, to;
	uint64_t script, offset, length;

	struct text event, type, name, reason, position, file, source;
	struct text shape, from_shape, to_shape; /* of those maps */
	struct text before, after, key, modifier;
	const struct text *inlined_at; /* from the outermost */
	size_t inlined_count;
};

/* V8_EVENT_KINDS if there is none of that name. */
enum v8_event_kind v8_event_kind_named(const char *);

struct v8_events *v8_events_open(
	struct v8_log *, enum v8_event_kind, const struct selection *, bool wants_shapes);
void v8_events_close(struct v8_events *);

/* The next chosen event of the log's current file. After the last, this warns if it had none. */
[[nodiscard]] bool v8_events_next(struct v8_events *, struct v8_event *);
