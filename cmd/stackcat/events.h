/*
 * Which events count. Those of two kinds, such as cycles and page faults, must not add up unasked.
 */
#pragma once

#include "base/report.h"

/* The caller sets the first two, and leaves the rest zero. */
struct event_filter {
	const char *globs; /* joined by commas; without them, the first event */
	bool keeps_all;    /* unless there are globs, as the rows tell the events apart */

	struct buffer first, last, other;
	bool is_last_kept, has_kept;
	uint64_t left_out;
};

bool event_filter_keeps(struct event_filter *, struct text event);

/* Warn of what was left out, and free the filter. */
void event_filter_finish(struct event_filter *, struct report *);
