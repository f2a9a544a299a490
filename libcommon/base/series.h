/* Arrays of numbers that do not decrease, such as times. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Two at a time, which every 64-bit processor does in one instruction. */
typedef uint64_t u64_pair __attribute__((vector_size(16), aligned(8), may_alias));

static inline size_t
count_below(const uint64_t *values, size_t count, uint64_t limit)
{
	size_t low = 0;

	if (count == 0 || values[count - 1] < limit)
		return count;
	while (low < count) {
		const size_t middle = low + (count - low) / 2;

		if (values[middle] < limit)
			low = middle + 1;
		else
			count = middle;
	}
	return count;
}

/*
 * The steps between count + 1 values, where count is not 0.
 */
static inline void
subtract_neighbours(uint64_t *differences, const uint64_t *values, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count / 2; i++)
		((u64_pair *)differences)[i] = ((const u64_pair *)(values + 1))[i] -
			((const u64_pair *)values)[i];
	differences[count - 1] = values[count] - values[count - 1];
}
