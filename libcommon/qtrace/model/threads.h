/* The threads and address spaces of a trace, moved forward through its process events. */
#pragma once

#include "qtrace/model/event.h"
#include "qtrace/trace.h"
#include "sym/space.h"

/* An address space as it now stands. */
struct qt_memory {
	size_t index;
	uint32_t changed;           /* the model's count of changes when this one last changed */
	struct sym_space *mappings; /* named by path */
	struct sym_space *symbols;  /* run-time symbols, one byte long unless their size is known */
	struct text program;    /* the first path mapped since the exec; NULL bytes before that */
	uint64_t program_start; /* where it was mapped */
	size_t users;           /* threads that have not exited */
};

/* One lifetime of a pid. A number that the trace has not given is NUMBER_NONE. */
struct qt_thread {
	size_t index;
	uint32_t changed; /* as above: its name, its process or which memory it has */
	uint64_t pid;
	uint64_t tgid;
	uint64_t parent;
	uint64_t born;
	uint64_t died;
	uint64_t status;
	struct text name;
	struct qt_memory *memory;
};

/* Whether the mappings of a process are still there after its last thread has exited. */
enum qt_keeping { QT_FORGET_THE_DEAD, QT_KEEP_THE_DEAD };

/* Returns NULL after reporting why not. Threads, memories and names last until the close. */
struct qt_threads *qt_threads_open(struct qt_trace *, enum qt_keeping);
void qt_threads_close(struct qt_threads *);

/*
 * Apply the next event and return it, unless it comes after the given time or there is none. It
 * lasts until the next call. *subject, if asked for, is the thread that it created or changed.
 */
const struct qt_event *qt_threads_step(
	struct qt_threads *, uint64_t time, const struct qt_thread **subject);

/* Have a function called with each event that is applied from now on, and its subject. */
typedef void qt_event_watcher(void *argument, const struct qt_event *, const struct qt_thread *);
void qt_threads_watch(struct qt_threads *, qt_event_watcher *, void *argument);

/* Apply every event up to and including a time. Returns the time of the next one, or UINT64_MAX. */
uint64_t qt_threads_advance(struct qt_threads *, uint64_t time);

/* Once damage has been reached: the time from which events may be missing. Else UINT64_MAX. */
uint64_t qt_threads_lost_from(const struct qt_threads *);

/* The thread that runs after an advance, or NULL if damage hides that. */
const struct qt_thread *qt_threads_running(const struct qt_threads *);

/* The latest thread to have had a pid, or NULL. */
const struct qt_thread *qt_threads_find(const struct qt_threads *, uint64_t pid);

/* The threads in order of appearance; NULL past the last. */
const struct qt_thread *qt_thread_at(const struct qt_threads *, size_t index);

/* A number above 0 for a thread with its present name, mappings and run-time symbols. */
uint64_t qt_thread_state(const struct qt_thread *);

/* Whether that state is past: the thread has changed, or has exited and left the processor. */
bool qt_threads_state_is_over(const struct qt_threads *, uint64_t state);
