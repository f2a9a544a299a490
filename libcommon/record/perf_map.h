/* The names that a process gives its generated code in /tmp/perf-PID.map, as it writes them. */
#pragma once

#include "record/timeline.h"

/* Record the whole lines from an offset on, as a thread's events, and move the offset past them. */
void rec_perf_map_read(struct rec_timeline *, uint32_t tid, uint32_t tgid,
	uint64_t started_microseconds, uint64_t *offset);
