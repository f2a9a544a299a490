/*
 * Many rows at once. A decoder's rows mostly repeat: the same few thousand items (blocks,
 * instructions) over and over, with only a number or two that is new. A batch says so, which lets
 * the output format each item once. The columns say what they vary with; see layout.h.
 */
#pragma once

#include "tsv/write/layout.h"

/* Never empty. Under -s, the times of its series do not decrease. */
struct batch {
	size_t count;
	const void *record;

	/* These decide the columns that are PER_SCOPE, in this batch and in any other. */
	uint64_t scope;
	uint32_t phase;

	/*
	 * A row's item and the variant decide those that are PER_ITEM. Give no items if a series
	 * holds a mark: each row is then made afresh, which is slow.
	 */
	const uint32_t *items;
	uint32_t variant;

	/* Under -s, how many rows like it each stands for; NULL for one. */
	const uint64_t *repeats;
};

typedef bool scope_test(const void *argument, uint64_t scope);
