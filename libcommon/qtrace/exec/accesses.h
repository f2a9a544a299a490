/* The loads and stores of a trace in order of time, each with the instruction that made it. */
#pragma once

#include "qtrace/exec/insns.h"

/* Accesses that one span of blocks made, never none. */
struct qt_access_span {
	size_t count;
	const uint64_t *times;
	const uint64_t *addresses;
	const uint64_t *sizes;  /* in bytes, under QT_NEED_SIZES */
	bool lacks_sizes;       /* they were not recorded, and are NUMBER_UNKNOWN */
	const uint32_t *makers; /* the instruction's word, doubled, plus 1 for a store */

	/* Its thread is NULL if damage hides the blocks, or they were not asked for. */
	const struct qt_span *blocks;
};

/*
 * needs is a set of enum qt_need, where QT_NEED_WORDS asks for the instructions. The selected
 * addresses are theirs. Returns NULL after reporting why not.
 */
struct qt_accesses *qt_accesses_open(struct qt_trace *, unsigned needs, const struct selection *);
void qt_accesses_close(struct qt_accesses *);

/* The next span of selected accesses, which lasts until the next call, or NULL after the last. */
const struct qt_access_span *qt_accesses_next(struct qt_accesses *);

/* A scope_test of a struct qt_accesses: see qt_blocks_state_is_over. */
bool qt_accesses_state_is_over(const void *accesses, uint64_t state);

/* Under QT_NEED_METHODS; else NULL. */
const struct qt_methods *qt_accesses_methods(const struct qt_accesses *);

static inline uint32_t
qt_access_word(const struct qt_access_span *span, size_t index)
{
	return span->makers[index] / 2;
}

static inline bool
qt_access_is_store(const struct qt_access_span *span, size_t index)
{
	return span->makers[index] % 2;
}
