/*
 * Calls and counters as trace-event JSON, written as they come. Texts are fields of rows, with
 * their escapes. cmd/timeline/rows.h feeds it.
 */
#pragma once

#include "base/compiler.h"
#include "base/number.h"
#include "tsv/write/sink.h"

/*
 * Perfetto drops calls that lie too deep, and then gives their exits to their callers. Version 47
 * takes the first number of levels, and later ones the second.
 */
constexpr int TIMELINE_SAFE_DEPTH = 255;
constexpr size_t TIMELINE_DEPTH_LIMIT = 512;

/* Only this many levels of calls are written, and only the calls that last so long. */
struct timeline *timeline_open(struct sink *, size_t levels, uint64_t least_duration);

/* Ends the calls that are still open. Returns how many calls were too deep. */
uint64_t timeline_close(struct timeline *);

struct timeline_thread {
	uint64_t pid;
	uint64_t tgid; /* or NUMBER_UNKNOWN; the first that is known before an event stays */
};

void timeline_name_thread(struct timeline *, struct timeline_thread, struct text name);

struct timeline_call {
	struct timeline_thread thread;
	uint64_t time;
	bool is_entry;
	/* Either event ends the calls at this depth and deeper. NUMBER_NONE: an exit ends nothing.
	 * NUMBER_UNKNOWN: an exit ends the latest call. */
	uint64_t depth;
	struct text name;
};

/* Returns false, and writes nothing, if the time is before that of the thread's last event. */
[[nodiscard]] bool timeline_add_call(struct timeline *, const struct timeline_call *);

/* End a thread's calls at a depth and deeper. Returns false in the same case. */
[[nodiscard]] bool timeline_end_calls(
	struct timeline *, struct timeline_thread, uint64_t time, uint64_t depth);

struct timeline_detail {
	struct text name, value;
};

/* Something that happened at one time, with its details. */
void timeline_add_instant(struct timeline *, struct timeline_thread, uint64_t time,
	struct text name, const struct timeline_detail[], size_t count);

struct timeline_sample {
	uint64_t time;
	struct text source, name, part; /* which counter it is; all but the name may be empty */
	struct text value, unit;
	bool is_number; /* by json_is_number */
};

/* A number goes on the counter's track. Text is an instant whenever it changes. */
void timeline_add_sample(struct timeline *, const struct timeline_sample *);
