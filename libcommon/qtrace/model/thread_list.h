/* Lists of a trace's threads: with the cycles that each ran, or with each of its mappings. */
#pragma once

#include "qtrace/model/threads.h"

/* What damage hides is NUMBER_UNKNOWN, or text with NULL bytes. */
struct qt_thread_list_entry {
	struct qt_thread thread;
	uint64_t cycles; /* of its selected blocks, as far as the trace is certain */
	const struct sym_mapping *mapping;
};

/*
 * The selected threads that lived during the selected time, and under QT_NEED_CYCLES their cycles.
 * Those that ran after the process events were lost come last, under an unknown thread.
 * Both functions return NULL after reporting why not.
 */
struct qt_thread_list *qt_thread_list_open(
	struct qt_trace *, unsigned needs, const struct selection *);

/* The mappings of the selected threads alive at a time; for UINT64_MAX, of all as last seen. */
struct qt_thread_list *qt_thread_list_open_mappings(
	struct qt_trace *, uint64_t time, const struct selection *);

void qt_thread_list_close(struct qt_thread_list *);

/* The next entry, which lasts until the next call, or NULL after the last. */
const struct qt_thread_list_entry *qt_thread_list_next(struct qt_thread_list *);
