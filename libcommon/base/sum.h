/* An exact sum of whole numbers, for -s and tally alike. All zeros is 0. */
#pragma once

#include "base/buffer.h"

/* 128 bits in two's complement, which no number of 64-bit terms that can be read will overflow. */
struct sum {
	uint64_t low;
	uint64_t high;
};

static inline struct sum
sum_of(uint64_t magnitude, bool is_negative)
{
	return is_negative && magnitude > 0 ? (struct sum){ -magnitude, UINT64_MAX } :
					      (struct sum){ magnitude, 0 };
}

static inline void
sum_add(struct sum *sum, struct sum term)
{
	sum->high += term.high + ckd_add(&sum->low, sum->low, term.low);
}

static inline struct sum
sum_negated(struct sum sum)
{
	return (struct sum){ -sum.low, ~sum.high + (sum.low == 0) };
}

static inline bool
sum_is_negative(struct sum sum)
{
	return sum.high >> 63;
}

static inline struct sum
sum_magnitude(struct sum sum)
{
	return sum_is_negative(sum) ? sum_negated(sum) : sum;
}

/* Whether 64 bits hold it, signed or unsigned: from -2^63 to 2^64 - 1. */
static inline bool
sum_fits(struct sum sum)
{
	return sum.high == 0 || (sum.high == UINT64_MAX && sum.low >> 63);
}

double sum_approximate(struct sum);

/* Up to 64 bits of digits, with an optional sign before them and spaces around them. */
[[nodiscard]] bool sum_parse(struct text, struct sum *);

/* In decimal, or "?" if it does not fit. */
void sum_print(struct buffer *, struct sum);
