/* Samples of some sources on a fixed schedule, as readings. One reading alone is one sample. */
#pragma once

#include "counters/source.h"

/* A counter in one sample, or one of its parts. Pointers last until the next sample. */
struct reading {
	uint64_t time;  /* microseconds since the first sample */
	uint64_t epoch; /* microseconds since 1970 */
	const struct counter_source *source;
	const struct snapshot *snapshot;
	const struct counter *counter;
	const struct trend *trend;
	struct counter_part part; /* if parts were asked for */
	int64_t value;            /* of the part, or else of the counter */
	int64_t samples;          /* likewise, of a histogram */
	int64_t delta;
	bool has_delta;
	bool is_one_of_several; /* sources */
	uint64_t stamp; /* readings that share one, other than 0, differ only in their times */
};

/* What cannot be opened is reported. Returns NULL if nothing could. The arguments must last. */
struct sampler *sampler_open(
	const char *const operands[], size_t count, const struct sampling *, struct report *);
void sampler_close(struct sampler *);

/*
 * Wait for the next sample, and take it. A writer's exit brings the last sample of its file at
 * once. Returns false if there is none left to take.
 */
bool sampler_take(struct sampler *) MUST_CHECK;

/* The next reading of that sample, or NULL. */
const struct reading *sampler_next(struct sampler *);

/* Microseconds until the next sample, or NUMBER_NONE if there will be none. */
uint64_t sampler_time_left(const struct sampler *);
