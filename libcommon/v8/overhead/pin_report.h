/* The report of the Pin tool that counted instructions under each overhead code. */
#pragma once

#include "io/cursor.h"
#include "v8/overhead/codes.h"

struct v8_overhead_count {
	struct v8_overhead overhead;
	uint64_t insns;  /* NUMBER_UNKNOWN for the useful work of a damaged report */
	uint64_t events; /* NUMBER_NONE if the report has none */
};

/*
 * Read all under a cursor, which is then closed. The counts are for free(), in order of category
 * and then the largest first. Code 0 gets every instruction that no other has.
 */
struct v8_overhead_count *v8_read_pin_report(const struct cursor *, struct report *, size_t *count);
