/*
 * "counters -c" prints no row whose delta is 0, but a track keeps its last value. This puts the
 * zeros back, unless the input has some of its own.
 */
#pragma once

#include "base/table.h"
#include "gaps.h"
#include "render/trace_json.h"

struct deltas {
	struct timeline *timeline;
	struct table
		counters; /* by source, name, part and unit: the time of the last change, plus 1 */
	struct gaps gaps;
	uint64_t time;
	bool has_time, has_zeros;
	uint64_t interval; /* after which the last zero was put back, or 0 */
	struct buffer key;
};

void deltas_init(struct deltas *, struct timeline *);

/* Call before each sample is added or left out. */
void deltas_see(struct deltas *, const struct timeline_sample *);

/* Puts back the last zeros. Of the struct, only the interval is left. */
void deltas_finish(struct deltas *);
