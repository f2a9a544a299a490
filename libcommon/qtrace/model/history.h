/* Every state of every thread of a trace, to be asked about in any order. */
#pragma once

#include "qtrace/model/threads.h"

/* A thread during a period in which nothing about it changed. */
struct qt_view {
	uint64_t pid;
	struct range time;
	uint64_t id; /* the same only for views of the same states; 0 without a thread */
	const struct qt_thread *thread; /* NULL if the trace does not tell */
	const struct qt_memory *memory;
	uint64_t common_from; /* addresses from here up mean the same in every thread */
};

/* This reads all the process events. Returns NULL after reporting why not. */
struct qt_history *qt_history_open(struct qt_trace *);
void qt_history_close(struct qt_history *);

/* Fill in the view of a pid at a time. Either may be NUMBER_UNKNOWN. */
void qt_history_find(const struct qt_history *, uint64_t pid, uint64_t time, struct qt_view *);

/* The distinct paths that were ever mapped, in order of appearance. Returns false past the last. */
bool qt_history_path(const struct qt_history *, uint32_t *position, struct text *path);

/* Call qt_history_find unless the view, which starts as all zeros, still fits. */
static inline void
qt_history_follow(
	const struct qt_history *history, uint64_t pid, uint64_t time, struct qt_view *view)
{
	if (unlikely(pid != view->pid || !range_holds(view->time, time)))
		qt_history_find(history, pid, time, view);
}
