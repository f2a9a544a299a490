/* The option -s: merge rows that agree in all but time and weights; see output.h. */
#pragma once

#include "tsv/write/batch.h"

struct sum_cache *sum_cache_open(const struct row_format *);

/* Prints the sums that are left. */
void sum_cache_close(struct sum_cache *);

void sum_cache_keep_scopes_apart(struct sum_cache *, scope_test *is_over, const void *argument);
void sum_cache_add_batch(struct sum_cache *, const struct batch *, bool is_cached);
