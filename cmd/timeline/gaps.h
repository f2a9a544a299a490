/* The times between samples, from which the interval of sampling is estimated. */
#pragma once

#include <stdint.h>

/* By their number of bits. All zeros has none. */
struct gaps {
	uint64_t count;
	uint64_t counts[65];
	double sums[65];
	unsigned least_bits;
};

/* A gap of 0 is none. */
void gaps_add(struct gaps *, uint64_t gap);

/*
 * About the gap that one in so many does not exceed, such as the median for 2. 0 if there are none.
 */
uint64_t gaps_quantile(const struct gaps *, unsigned parts);
