/* Go through one sample of a source: its selected counters, or their parts. */
#pragma once

#include "counters/source.h"

/* A counter in one sample, or one of its parts. Pointers last until the next sample. */
struct reading {
	uint64_t time;  /* microseconds since the first sample */
	uint64_t epoch; /* microseconds since 1970 */
	const struct counter_source *source;
	bool is_one_of_several; /* sources */
	const struct snapshot *snapshot;

	const struct counter *counter;
	const struct trend *trend;
	struct counter_part part; /* if parts were asked for */
	int64_t value;            /* of the part, or else of the counter */
	int64_t samples;          /* likewise, of a histogram */
	int64_t delta;
	bool has_delta;
	uint64_t version; /* readings that share one, other than 0, differ only in their times */
};

/* The parts of a counter that have yet to be read, in one snapshot. */
struct part_run {
	const struct counter_part *at, *end;
};

/* All zeros has no readings. */
struct readings {
	struct reading reading; /* whose times are the caller's to set */
	const struct trend *trends;
	size_t at, count;
	bool wants_parts, changes_only;
	struct part_run parts, earlier_parts;
	bool has_selected; /* ever */
};

void readings_start(struct readings *, const struct counter_source *, const struct sampling *);

/* NULL after the last. */
const struct reading *readings_next(struct readings *);
