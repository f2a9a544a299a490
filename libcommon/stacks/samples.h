/* The samples in the text of perf script, bpftrace or dtrace. */
#pragma once

#include "base/stacks.h"
#include "io/cursor.h"
#include "magic/stack_text.h"

/* The number of the frame with a name. NULL bytes stand for the unknown one. */
typedef uint32_t frame_numberer(void *argument, struct text name);

/* Where stacks go, and how their frames are named. */
struct sample_options {
	struct stack_tree *stacks;
	frame_numberer *number;
	void *argument;
	bool has_process;   /* perf's stacks start with it */
	bool has_marks;     /* such as _[k] */
	bool has_libraries; /* perf's frames are spelled as dtrace's are: library`function */
};

/* What the text does not tell is NUMBER_UNKNOWN, or has NULL bytes. Texts last until the next. */
struct sample {
	uint32_t stack; /* never the empty one */
	uint64_t count;
	uint64_t time; /* in microseconds */
	uint64_t pid, tgid, period;
	struct text process, event;
};

/* Look at the start of an input, and take nothing from it. */
enum stack_text samples_sniff(struct cursor *);

/* Take over a cursor of a kind other than STACK_TEXT_OTHER. */
struct samples *samples_open(
	const struct cursor *, enum stack_text, const struct sample_options *, struct report *);

/* NULL after the last. */
const struct sample *samples_next(struct samples *);

/* Reports the damage. */
void samples_close(struct samples *);
