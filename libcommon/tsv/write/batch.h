/*
 * Many rows at once. A decoder's rows mostly repeat: the same few thousand items (blocks,
 * instructions) over and over, with only a number or two that is new. A batch says so, which lets
 * the output spell each item once.
 */
#pragma once

#include "tsv/write/sink.h"
#include "tsv/write/value.h"

/* A column that has its own number, below 2^63, in each row. */
struct series {
	enum column column;
	const uint64_t *numbers;
};

constexpr size_t SERIES_LIMIT = 3;
constexpr size_t SHARED_LIMIT = 3;

struct batch {
	size_t count;
	struct series series[SERIES_LIMIT]; /* at most one is a weight; times do not decrease */
	enum column address_series;         /* one of them that holds addresses, of any size */

	/* Columns, other than weights, that are the same in every row of this scope and phase. */
	enum column shared[SHARED_LIMIT];
	uint64_t scope;
	uint32_t phase;

	/*
	 * The other columns follow from a row's item and the variant, in this batch and in any
	 * other. If items is NULL, every field comes from the getter, which is slow.
	 */
	const uint32_t *items;
	uint32_t variant;

	field_getter *field; /* its record is a struct batch_row; under -s, count is 1 */
	const void *source;
};

struct batch_row {
	const void *source;
	size_t index;
};

typedef bool scope_test(const void *argument, uint64_t scope);

/* Where rows go, and what they look like. */
struct row_format {
	struct sink *sink;
	const struct layout *layout;
	unsigned address_digits;
};

/* Any column of a row, the slow way. */
static inline struct value
batch_field(const struct batch *batch, size_t index, enum column column)
{
	return batch->field(&(struct batch_row){ batch->source, index }, column);
}

/* The place of a column among a batch's series, or SERIES_LIMIT. */
static inline size_t
batch_series_index(const struct batch *batch, enum column column)
{
	size_t i = 0;

	while (i < SERIES_LIMIT && batch->series[i].column != column)
		i++;
	return i;
}

static inline bool
batch_shares(const struct batch *batch, enum column column)
{
	for (size_t i = 0; i < SHARED_LIMIT; i++)
		if (batch->shared[i] == column)
			return true;
	return false;
}
