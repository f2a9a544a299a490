/* The option -s: merge rows that agree in all but time and weights; see output.h. */
#pragma once

#include "tsv/write/batch.h"

struct summer *summer_open(const struct row_format *);

/* Prints the sums that are left. */
void summer_close(struct summer *);

void summer_keep_scopes_apart(struct summer *, scope_test *is_over, const void *argument);
void summer_add_batch(struct summer *, const struct batch *);
