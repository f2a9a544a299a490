/* Read all of a trace, count what it holds, and check its streams against each other. */
#pragma once

#include "qtrace/records.h"

struct qt_check {
	/* Without the end marker. One that depends on a damaged stream is NUMBER_UNKNOWN. */
	struct qt_totals totals;
	uint64_t cycles;
	uint64_t end_time;
};

/*
 * Afterwards qt_header works, and qt_read_state covers each stream up to its end or damage. Returns
 * false after reporting a stream that cannot be opened and that the totals need.
 */
[[nodiscard]] bool qt_check(struct qt_trace *, struct qt_check *);

/* After the check: "ok", "damaged", "absent", or NULL if that cannot be told. */
const char *qt_check_state(const struct qt_trace *, enum qt_stream);
