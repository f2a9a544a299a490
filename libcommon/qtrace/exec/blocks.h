/* The executed blocks of a trace in order of time, joined with their threads and exceptions. */
#pragma once

#include "qtrace/model/methods.h"

/*
 * Blocks that one thread ran while its name, mappings and run-time symbols stayed the same, and
 * under QT_NEED_METHODS its method stack.
 * The arrays have count elements; cycles and recnums are filled only if they were asked for.
 */
struct qt_span {
	size_t count;
	const uint64_t *times; /* under QT_NEED_INSIDES, followed by the end_time */
	const uint32_t *blocks;
	const uint64_t *cycles;
	const uint64_t *recnums;
	const uint64_t *repeats; /* the runs that each stands for, from its time on; NULL for one */

	struct qt_trace *trace;
	const struct qt_thread *thread; /* NULL if it is unknown, or was not asked for */
	uint64_t state;                 /* qt_thread_state, or 0 without a thread */
	const struct qt_method *method; /* qt_methods_current, or NULL if it was not asked for */

	/*
	 * The words that each block ran: NUMBER_NONE if it ran whole, NUMBER_UNKNOWN once
	 * exceptions are lost, or the count for a block that an exception cut short, which is alone
	 * in its span.
	 */
	uint64_t insns;
	const struct qt_raw_exception
		*raw_exceptions; /* all of such a block's, in order, under QT_NEED_INSNS */
	size_t raw_exception_count;

	uint64_t end_time; /* when the block after them starts, whether or not it is selected */
	bool lacks_cycles; /* the span is the last block before damage, alone */
};

/* Whether such a reader would give the trace's stored counts, in spans that have repeats. */
bool qt_blocks_are_counted(const struct qt_trace *, unsigned needs, const struct selection *);

/* needs is a set of enum qt_need. Returns NULL after reporting why not. */
struct qt_blocks *qt_blocks_open(struct qt_trace *, unsigned needs, const struct selection *);
void qt_blocks_close(struct qt_blocks *);

/* The next span of selected blocks, which lasts until the next call, or NULL after the last. */
const struct qt_span *qt_blocks_next(struct qt_blocks *);

/* The threads as they stand for the last span, under QT_NEED_THREADS. */
struct qt_threads *qt_blocks_threads(const struct qt_blocks *);

/* The methods as they stand for the last span, under QT_NEED_METHODS. */
const struct qt_methods *qt_blocks_methods(const struct qt_blocks *);

/*
 * Once the last block has been read: the final time, or NUMBER_UNKNOWN after damage. It stays
 * NUMBER_NONE if the selection ends earlier.
 */
uint64_t qt_blocks_end_time(const struct qt_blocks *);

/* Then: reject a stream that has been read past the final time. */
void qt_blocks_check_end(const struct qt_blocks *, enum qt_stream);

/* Whether no later span will have this state. It is a scope_test of a struct qt_blocks. */
bool qt_blocks_state_is_over(const void *blocks, uint64_t state);

/* Of the block at an index, under QT_NEED_CODE or QT_NEED_INSNS. An unknown isa has NULL bytes. */
uint64_t qt_span_address(const struct qt_span *, size_t index);
uint64_t qt_span_insns(const struct qt_span *, size_t index);
struct text qt_span_isa(const struct qt_span *, size_t index);

static inline const struct qt_memory *
qt_span_memory(const struct qt_span *span)
{
	return span->thread != nullptr ? span->thread->memory : nullptr;
}

static inline uint64_t
qt_span_pid(const struct qt_span *span)
{
	return span->thread != nullptr ? span->thread->pid : NUMBER_UNKNOWN;
}

static inline uint64_t
qt_span_tgid(const struct qt_span *span)
{
	return span->thread != nullptr ? span->thread->tgid : NUMBER_UNKNOWN;
}
