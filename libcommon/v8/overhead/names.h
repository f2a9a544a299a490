/* The names of the overhead codes, from the start of each range. */
#pragma once

#include <stddef.h>

struct v8_overhead_names {
	const char *const *names;
	size_t count;
};

extern const struct v8_overhead_names v8_optimized_checks, v8_runtime_functions, v8_ic_handlers,
	v8_ic_misses, v8_unoptimized_checks;
