/* Samples of some sources on a fixed schedule, as readings. One reading alone is one sample. */
#pragma once

#include "counters/readings.h"

/* What cannot be opened is reported. Returns NULL if nothing could. The arguments must last. */
struct sampler *sampler_open(
	const char *const operands[], size_t count, const struct sampling *, struct report *);
void sampler_close(struct sampler *);

/*
 * Wait for the next sample, and take it. A writer's exit brings the last sample of its file at
 * once. Returns false if there is none left to take.
 */
[[nodiscard]] bool sampler_take(struct sampler *);

/* The next reading of that sample, or NULL. */
const struct reading *sampler_next(struct sampler *);

/* Microseconds until the next sample, or NUMBER_NONE if there will be none. */
uint64_t sampler_time_left(const struct sampler *);
