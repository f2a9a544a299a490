/*
 * The entries into functions and the exits from them: the differences between a thread's stacks.
 * Each entry has its exit, if only when the thread or the selected time ends.
 */
#pragma once

#include "qtrace/stack/intervals.h"

enum qt_direction { QT_ENTERS, QT_LEAVES };

struct qt_call_event {
	uint64_t address; /* where the thread goes on; NUMBER_NONE at its end */
	uint32_t frame;
	uint32_t depth;     /* of that frame, from 0 */
	uint64_t direction; /* a whole word, so that no padding spoils it as a key */
};

/* Call events of one thread, in order of time; or whole calls, in the order of their ends. */
struct qt_call_event_batch {
	size_t count;
	const uint64_t *times;
	const uint64_t *cycles;         /* of whole calls: those that their own thread ran */
	const uint32_t *items;          /* for qt_call_event_of */
	const struct qt_thread *thread; /* NULL if it is unknown */
	uint64_t state;                 /* as in struct qt_span */
};

/* The intervals should be of all addresses; the range applies to the call events. With
 * has_whole_calls there are only the entries, each held back until its exit. */
struct qt_call_events *qt_call_events_open(
	struct qt_intervals *, struct range addresses, bool has_whole_calls);
void qt_call_events_close(struct qt_call_events *);

/* The next batch, which lasts until the next call, or NULL after the last. */
const struct qt_call_event_batch *qt_call_events_next(struct qt_call_events *);

struct qt_call_event qt_call_event_of(const struct qt_call_events *, uint32_t item);
