/* The source lines that have code in some of a trace's binaries, and how often each ran. */
#pragma once

#include "qtrace/functions.h"

struct qt_covered_line {
	struct text file;
	uint32_t line;
	uint64_t count; /* of its most-run instruction */
	uint64_t insns;
	struct text symbol; /* the function of that instruction, or else of its first */
};

struct qt_covered_function {
	struct text file;
	uint32_t line;
	uint64_t count; /* of its first instruction */
	struct text symbol;
};

/* Both lists are in order of file and line, and equal files share one pointer. */
struct qt_coverage {
	VEC(struct qt_covered_line) lines;
	VEC(struct qt_covered_function) functions;
	uint64_t insns; /* in those binaries, with or without a line */
	size_t binary_count;
	struct names files;
};

/*
 * The binaries are those whose path or base name fits one of some globs, joined by newlines, or for
 * NULL the programs. The locator has SYM_LINES, and must outlast the result. Returns false after
 * reporting why not.
 */
[[nodiscard]] bool qt_coverage_read(struct qt_coverage *, struct qt_trace *, struct qt_locator *,
	const char *globs, const struct selection *);
void qt_coverage_free(struct qt_coverage *);
