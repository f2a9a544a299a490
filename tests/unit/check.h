/* What the unit tests share. */
#pragma once

#include <err.h>
#include <stdint.h>

#define CHECK(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))

/* The same sequence in every run. */
static inline uint64_t
random_word(void)
{
	static uint64_t state = 88172645463325252;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static inline uint64_t
random_below(uint64_t limit)
{
	return random_word() % limit;
}
