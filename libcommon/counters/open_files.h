/* The counter files that processes map or hold open, told by their first bytes. */
#pragma once

#include <sys/types.h>

#include "counters/file.h"

/* From the weakest claim to the strongest. */
enum grip {
	GRIP_READER,
	GRIP_SEGMENT, /* a Chromium child's, whose samples the browser merges into its own file */
	GRIP_WRITER,
};

struct holding {
	char *path; /* by which we can open it */
	char *name; /* as its holder knows it */
	const char *family;
	struct stat info;
	enum grip grip;
};

/* All zeros is an empty list. No file is in it twice. */
struct holdings {
	struct holding *items;
	size_t count, capacity;
	bool was_denied; /* something could not be looked into */
};

/* Those with the strongest claim, or all. */
enum holdings_scope { HOLDINGS_OWN, HOLDINGS_ALL };

/* Fill an empty list. */
void holdings_of_process(struct holdings *, pid_t, enum holdings_scope);

/* Add those that match a glob and were written since a time, in microseconds from 1970. */
void holdings_of_glob(struct holdings *, const char *pattern, uint64_t since);

/* Say why a process has none. */
void holdings_report_none(const struct holdings *, pid_t, struct report *);

void holdings_free(struct holdings *);
