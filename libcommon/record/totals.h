/* How often each block ran in each scope: a thread, while its name and files stay the same. */
#pragma once

#include "qtrace/qtz/writer.h"

struct rec_totals {
	struct qtz_writer *writer;
	struct table counts; /* by scope and block, in order of time */
};

void rec_totals_init(struct rec_totals *, struct qtz_writer *);
void rec_totals_free(struct rec_totals *);

/* Times must not go back. */
void rec_totals_add(struct rec_totals *, uint32_t scope, struct qt_count);

/* Write them and start again. That also happens when they get many. */
void rec_totals_write(struct rec_totals *);
