/* The exceptions of a trace, or the system calls and signals of a recording, each with its thread,
 * address and kind. */
#pragma once

#include "qtrace/trace.h"

/* What was not asked for, or is not in the trace, is NUMBER_UNKNOWN. */
struct qt_exception {
	uint64_t time;
	uint64_t pid;     /* of the block that it interrupted */
	uint64_t address; /* of the last instruction started */
	const char *kind; /* NULL if unknown */
	uint64_t target;
	uint64_t block;
	uint64_t block_time;
	uint64_t recnum;
	uint64_t insns;
	uint64_t stored_pc;

	/* Of a recording's system call or signal, under QT_NEED_KIND. Empty where there is none. */
	struct text name, arguments;
	bool has_result;
	int64_t result;
};

/* needs is a set of enum qt_need. Returns NULL after reporting why not. */
struct qt_exceptions *qt_exceptions_open(
	struct qt_trace *, unsigned needs, const struct selection *);
void qt_exceptions_close(struct qt_exceptions *);

/* The next selected exception, which lasts until the next call, or NULL after the last. */
const struct qt_exception *qt_exceptions_next(struct qt_exceptions *);
