/* The columns of v8log, for each kind of record. */
#pragma once

#include "tsv/write/layout.h"
#include "v8/events/events.h"

constexpr unsigned NEEDS_SOURCES = 1 << 0;
constexpr unsigned NEEDS_SHAPES = 1 << 1;

struct event_row {
	struct v8_event event;
	const char *log_name;
};

struct kind_count {
	struct text kind;
	uint64_t count;
};

extern const struct column_def code_columns[], deopt_columns[], ic_columns[], map_columns[],
	function_columns[], timer_columns[], script_columns[], library_columns[],
	kind_count_columns[];
