/* The addresses for which a file may give the wrong name, with no way to tell. */
#pragma once

#include "base/rangemap.h"
#include "base/report.h"
#include "base/selection.h"

enum sym_doubt {
	SYM_HIDES_STATICS, /* a symbol may be followed by others that are not listed */
	SYM_OVERLAID,      /* several sections have this address */
	SYM_REUSED,        /* a JIT compiler has put other code here since */
	SYM_DOUBTS
};

/* All zeros is no doubt. */
struct sym_doubts {
	struct range_list added;
	struct range_map ranges; /* to an enum sym_doubt */
	const char *remedy;      /* for SYM_HIDES_STATICS, or NULL */
	uint64_t answers;
	uint64_t doubtful[SYM_DOUBTS];
};

void sym_doubts_add(struct sym_doubts *, struct range, enum sym_doubt);

/* Take back all that was added for one cause. */
void sym_doubts_dispel(struct sym_doubts *, enum sym_doubt);

/* Call once all are added. */
void sym_doubts_finish(struct sym_doubts *);

/* Count a name that was given for a link-time address, so far into its symbol. */
void sym_doubts_count(struct sym_doubts *, uint64_t address, uint64_t offset);

/* Say how many answers were in doubt, if any were, and free the rest. */
void sym_doubts_close(struct sym_doubts *, const char *path, struct report *);
