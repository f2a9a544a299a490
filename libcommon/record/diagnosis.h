/* Tell the user what QEMU could not run or did not report. */
#pragma once

#include "record/timeline.h"

/*
 * A thread has died of SIGILL in the last instruction of a block. The owner is that of its names.
 */
void rec_explain_illegal(const struct rec_numbering *, struct rec_names *, const void *owner,
	uint32_t block, struct report *);

/* Mark the archive with a set of enum rec_omission. */
void rec_explain_omissions(struct rec_timeline *, uint32_t omissions, struct report *);
