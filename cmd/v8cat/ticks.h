/* v8cat on a log or a profile: the row of a tick. */
#pragma once

#include "tsv/write/output.h"
#include "tsv/write/stack_formatter.h"
#include "v8/ticks.h"

struct tick_row {
	struct v8_tick tick;
	const uint64_t *times, *addresses, *durations,
		*sizes; /* those of the tick, as series of one */
	const char *log_name;
	uint32_t log_number;
	struct stack_formatter *formatter;
	unsigned needs;
	bool is_short;
};

void print_tick(struct output *, struct tick_row *);

extern const struct column_def tick_columns[], cpu_profile_columns[], heap_profile_columns[];
extern const struct column_def size_column;
