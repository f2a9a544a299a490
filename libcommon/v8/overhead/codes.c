#include "v8/overhead/codes.h"

#include "base/compiler.h"
#include "v8/overhead/names.h"

constexpr size_t RANGE_SIZE = 1000;
constexpr int LAZY_COMPILE = 1032;
constexpr int LAZY_RECOMPILE = 1033;
constexpr int FIRST_LITERAL = 1182;
constexpr int LAST_LITERAL = 1185;
constexpr int FIRST_MISS = 5000;

static const char *const category_names[] = {
	[V8_USEFUL_WORK] = "UsefulWork",
	[V8_CRANKSHAFT_CHECKS] = "CrankshaftChecks",
	[V8_FULL_COMPILER_CHECKS] = "FullCompilerChecks",
	[V8_IC_RUNTIME] = "IC_Runtime",
	[V8_UNKNOWN_OVERHEAD] = "Unknown",
	[V8_RUNTIME_COMPILER] = "RuntimeCompiler",
	[V8_RUNTIME_LIBRARY] = "RuntimeLibrary",
	[V8_JS_RUNTIME] = "JS_Runtime",
};

/* A range has a name for each code, or one for all. The last is for every code beyond. */
static const struct {
	const struct v8_overhead_names *names;
	const char *only_name;
	enum v8_overhead_category category;
	bool is_check;
	bool is_runtime;
} ranges[] = {
	{ &v8_optimized_checks, nullptr, V8_CRANKSHAFT_CHECKS, true, false },
	{ &v8_runtime_functions, nullptr, V8_RUNTIME_LIBRARY, false, true },
	{ nullptr, "JS_Runtime", V8_JS_RUNTIME, false, true },
	{ nullptr, "C_Unknown_Runtime", V8_RUNTIME_LIBRARY, false, true },
	{ &v8_ic_handlers, nullptr, V8_IC_RUNTIME, false, false },
	{ &v8_ic_misses, nullptr, V8_IC_RUNTIME, false, false },
	{ &v8_unoptimized_checks, nullptr, V8_FULL_COMPILER_CHECKS, true, false },
	{ nullptr, "Unknown", V8_UNKNOWN_OVERHEAD, false, false },
};

static const char *
miss_group(const struct v8_overhead *overhead)
{
	const uint64_t code = overhead->code;

	if (code == 0 || code - FIRST_MISS < RANGE_SIZE ||
		(code >= FIRST_LITERAL && code <= LAST_LITERAL))
		return overhead->name;
	return overhead->is_check ? "Checks" : "Runtime";
}

struct v8_overhead
v8_overhead_of(uint64_t code)
{
	const size_t range = code < V8_OVERHEAD_CODES_END ? code / RANGE_SIZE : countof(ranges) - 1;
	const struct v8_overhead_names *const names = ranges[range].names;
	const size_t index = code % RANGE_SIZE;
	struct v8_overhead overhead = {
		.code = code,
		.category = ranges[range].category,
		.name = ranges[range].only_name,
		.is_check = ranges[range].is_check,
		.is_runtime = ranges[range].is_runtime,
		.is_defined = code < V8_OVERHEAD_CODES_END &&
			index < (names != nullptr ? names->count : 1),
	};

	if (names != nullptr && overhead.is_defined)
		overhead.name = names->names[index];
	if (code == 0)
		overhead.category = V8_USEFUL_WORK;
	if (code == LAZY_COMPILE || code == LAZY_RECOMPILE)
		overhead.category = V8_RUNTIME_COMPILER;
	overhead.category_name = category_names[overhead.category];
	overhead.miss = miss_group(&overhead);
	return overhead;
}
