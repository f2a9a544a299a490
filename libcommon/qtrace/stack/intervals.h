/* The call stacks of a trace, as stretches: consecutive blocks of one thread with one stack. */
#pragma once

#include "base/stacks.h"
#include "qtrace/locate.h"

enum qt_stretch_flag {
	QT_STRETCH_ADDRESSES = 1 << 0,   /* items tell addresses apart */
	QT_STRETCH_FORGET = 1 << 1,      /* empty the tree whenever it has grown large */
	QT_STRETCH_MARK_KERNEL = 1 << 2, /* names of the kernel's frames end in _[k] */
};

/* Stretches in order of time, which all began in one state of one thread. */
struct qt_stretch_batch {
	size_t count;
	const uint64_t *times;
	const uint64_t *cycles;
	const uint64_t *addresses; /* of the first block */
	const uint32_t *stacks;    /* never the empty one */
	const uint32_t *items;     /* the same only for the same stack */
	uint32_t era;              /* how often the tree was emptied, which ends stacks and items */
	bool lacks_cycles;         /* the last is the block before damage */

	const struct qt_thread *thread; /* NULL if it is unknown */
	uint64_t state;                 /* as in struct qt_span */
};

/*
 * The selection applies to blocks, but stacks are followed through all of them. Returns NULL after
 * reporting why not.
 */
struct qt_stretches *qt_stretches_open(
	struct qt_trace *, struct qt_locator *, unsigned flags, const struct selection *);
void qt_stretches_close(struct qt_stretches *);

/* The next batch, which lasts until the next call, or NULL after the last. */
const struct qt_stretch_batch *qt_stretches_next(struct qt_stretches *);

const struct stack_tree *qt_stretches_tree(const struct qt_stretches *);

/* A frame_namer of a struct qt_stretches. The name lasts until the next batch. */
struct text qt_stretches_frame_name(const void *stretches, uint32_t frame);

/* A scope_test of one: whether neither the last batch nor a later one has this state. */
bool qt_stretches_state_is_over(const void *stretches, uint64_t state);

/* After the last batch: warn of the cycles and methods that went unnamed. */
void qt_stretches_warn(const struct qt_stretches *);
