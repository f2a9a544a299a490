/* The codes with which a research build of V8 tagged its machine code. v8cat(1) describes them. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* In the order of a report. */
enum v8_overhead_category {
	V8_USEFUL_WORK,
	V8_CRANKSHAFT_CHECKS,
	V8_FULL_COMPILER_CHECKS,
	V8_IC_RUNTIME,
	V8_UNKNOWN_OVERHEAD,
	V8_RUNTIME_COMPILER,
	V8_RUNTIME_LIBRARY,
	V8_JS_RUNTIME,
};

/* No code from this one on is defined. */
constexpr int V8_OVERHEAD_CODES_END = 7000;

/* A name is NULL for a code past the end of its range's table. */
struct v8_overhead {
	uint64_t code;
	enum v8_overhead_category category;
	const char *category_name;
	const char *name;
	const char *miss; /* its group when only inline-cache misses are told apart */
	bool is_check;
	bool is_runtime;
	bool is_defined; /* it is the one code that stands for its name */
};

struct v8_overhead v8_overhead_of(uint64_t code);
