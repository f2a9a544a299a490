/* The call stacks of a trace, as intervals: consecutive blocks of one thread with one stack. */
#pragma once

#include "base/stacks.h"
#include "qtrace/locate.h"

enum qt_interval_flag {
	QT_INTERVAL_ADDRESSES = 1 << 0,   /* items tell addresses apart */
	QT_INTERVAL_FORGET = 1 << 1,      /* empty the tree whenever it has grown large */
	QT_INTERVAL_MARK_KERNEL = 1 << 2, /* names of the kernel's frames end in _[k] */
	QT_INTERVAL_INLINE = 1 << 3,      /* inlined functions are frames; it takes SYM_INLINES */
	QT_INTERVAL_FOLD = 1 << 4, /* a recursive call goes back to its function's first frame */
};

/* Intervals in order of time, which all began in one state of one thread. */
struct qt_interval_batch {
	size_t count;
	const uint64_t *times;
	const uint64_t *cycles;
	const uint64_t *addresses; /* of the first block */
	const uint32_t *stacks;    /* never the empty one */
	const uint32_t *items;     /* the same only for the same stack */
	uint32_t generation;       /* how often the tree was emptied, which ends stacks and items */
	bool lacks_cycles;         /* the last is the block before damage */

	const struct qt_thread *thread; /* NULL if it is unknown */
	uint64_t state;                 /* as in struct qt_span */
};

/*
 * The selection applies to blocks, but stacks are followed through all of them. The depth limit may
 * be SIZE_MAX. Returns NULL after reporting why not.
 */
struct qt_intervals *qt_intervals_open(struct qt_trace *, struct qt_locator *, unsigned flags,
	size_t depth_limit, const struct selection *);
void qt_intervals_close(struct qt_intervals *);

/* The next batch, which lasts until the next call, or NULL after the last. */
const struct qt_interval_batch *qt_intervals_next(struct qt_intervals *);

const struct stack_tree *qt_intervals_tree(const struct qt_intervals *);

/* A frame_namer of a struct qt_intervals. The name lasts until the next batch. */
struct text qt_intervals_frame_name(const void *intervals, uint32_t frame);

/* A scope_test of one: whether neither the last batch nor a later one has this state. */
bool qt_intervals_state_is_over(const void *intervals, uint64_t state);

/* After the last batch: warn of the cycles and methods that went unnamed. */
void qt_intervals_warn(const struct qt_intervals *);
