/* Exact decimal numbers, for weights and their sums. */
#pragma once

#include "base/buffer.h"

/* Aligned as the values in a hash table are. */
typedef _BitInt(128) int128 [[gnu::aligned(8)]];

/* For the product of two of those. */
typedef _BitInt(256) int256;

/* With so many places, 128 bits still hold any number below 2^64. */
constexpr unsigned DECIMAL_PLACES_LIMIT = 18;

/* digits / 10^places */
struct decimal {
	int128 digits;
	unsigned places;
};

extern const uint64_t powers_of_ten[20];

/* Up to 64 bits of digits, with an optional sign before them and spaces around them. */
[[nodiscard]] bool parse_integer(struct text, int128 *);

/*
 * Such as 12, -0.25 or 1.5e+09, below 2^64 in size. It is rounded to DECIMAL_PLACES_LIMIT, and has
 * no more places than it needs.
 */
[[nodiscard]] bool decimal_parse(struct text, struct decimal *);

/* Round half away from 0, to at most so many places. Zeros at the end are dropped. */
struct decimal decimal_round(struct decimal, unsigned places);

/* Whether its whole part is from -2^63 to 2^64 - 1. */
bool decimal_fits(struct decimal);

/* With all its places, or "?" if it does not fit. */
void decimal_print(struct buffer *, struct decimal);

/* number * to / from, rounded half away from 0. Both are above 0, and the result must fit. */
int128 proportion(int128 number, int128 to, int128 from);

/* How many more places, up to a limit, leave two digits or more of a 1 that is scaled so. */
unsigned proportion_places(int128 to, int128 from, unsigned limit);

static inline int128
int128_abs(int128 number)
{
	return number < 0 ? -number : number;
}
