/* The Dalvik methods of a trace: named, and kept on a stack for each thread. */
#pragma once

#include "qtrace/model/threads.h"
#include "qtrace/records.h"

/* There is one for each place in a file, and it lasts until the close. */
struct qt_method {
	uint32_t id;        /* a small number above 0 */
	bool is_native;     /* one method stands for all of these, and its name is empty */
	struct text name;   /* NULL bytes if the dexlist does not have it */
	struct text object; /* the mapped file; NULL bytes if there is none */
};

struct qt_method_frame {
	const struct qt_method *method;
	uint64_t address;
	uint64_t serial; /* tells this entry from every other */
};

/* From the outermost frame. It lasts until the next step. */
struct qt_method_stack {
	size_t depth;
	const struct qt_method_frame *frames;
};

struct qt_method_event {
	struct qt_call call;
	const struct qt_method *method;

	/* Of the frame entered or left, from 0; NUMBER_NONE for an exit that matches no frame. */
	uint64_t depth;
};

/* The threads must outlive it. Returns NULL after reporting why not. */
struct qt_methods *qt_methods_open(struct qt_trace *, struct qt_threads *);
void qt_methods_close(struct qt_methods *);

/* For a tool that has printed names: warn once if some were missing. It accepts NULL. */
void qt_methods_warn(const struct qt_methods *);

/* The time of the next event, or UINT64_MAX. */
uint64_t qt_methods_next_time(const struct qt_methods *);

/*
 * Advance the threads to the next event, apply it and return it, unless it comes after the given
 * time or there is none. It lasts until the next call. The threads must not be ahead of it.
 */
const struct qt_method_event *qt_methods_step(struct qt_methods *, uint64_t time);

/* Whether damage has been reached, so that no stack is known any longer. */
bool qt_methods_are_lost(const struct qt_methods *);

/* A new thread's stack is empty, and so is one after an exec. */
struct qt_method_stack qt_methods_stack(const struct qt_methods *, const struct qt_thread *);

/* The top frame's method: with an empty name if there is none, or NULL if that is unknown. */
const struct qt_method *qt_methods_current(const struct qt_methods *, const struct qt_thread *);

/* A method that is unknown is NULL, here and in qt_method_id. */
static inline struct text
qt_method_name(const struct qt_method *method)
{
	return method != nullptr ? method->name : (struct text){};
}

static inline uint32_t
qt_method_id(const struct qt_method *method)
{
	return method != nullptr ? method->id : 0;
}

/* "enter", "native-exit" and so on. */
const char *qt_call_name(const struct qt_call *);
