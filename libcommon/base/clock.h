/* The system's clocks, in microseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/compiler.h"

constexpr int MICROSECONDS = 1000000; /* in a second */

static inline uint64_t
microseconds_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * MICROSECONDS + (uint64_t)time.tv_nsec / 1000;
}

static inline struct timespec
timespec_of(uint64_t microseconds)
{
	return (struct timespec){ .tv_sec = (time_t)(microseconds / MICROSECONDS),
		.tv_nsec = (long)(microseconds % MICROSECONDS * 1000) };
}

/* Of so many ticks of any clock, rounded toward 0. Returns false if they do not fit. */
static inline bool
to_nanoseconds(int64_t ticks, int64_t per_second, int64_t *nanoseconds)
{
	const int64_t billion = 1000000000;
	int64_t whole;
	int64_t rest;

	return !ckd_mul(&whole, ticks / per_second, billion) &&
		!ckd_mul(&rest, ticks % per_second, billion) &&
		!ckd_add(nanoseconds, whole, rest / per_second);
}

static inline uint64_t
clock_microseconds(clockid_t clock)
{
	struct timespec now = {};

	(void)clock_gettime(clock, &now);
	return microseconds_of(now);
}
