/*
 * A decoder's rows: the chosen columns, the header, and under -s the sums. They go to the sink by
 * one of three ways:
 *
 *	a row         value.c spells each field
 *	a batch       batch_writer.c copies what row_cache.c remembers of each item
 *	a batch, -s   sum_cache.c counts the items, and aggregate.c merges and prints the counts
 */
#pragma once

#include "cli/tool.h"
#include "tsv/write/batch.h"

/* Addresses get 8 or 16 digits. This prints the header, if -H asks for one. */
struct output *output_open(struct tool *, unsigned address_digits);

/* Prints the sums that are left. */
void output_close(struct output *);

void output_row(struct output *, field_getter *, const void *record);

/*
 * A tool that has -s must use this, if only with batches of one row. Batches are never empty, and
 * all have the same columns as series and as shared.
 */
void output_batch(struct output *, const struct batch *);

/*
 * Under -s, do not merge rows of different scopes. The rows of a scope that is over are printed
 * early, so that they need no memory.
 */
void output_keep_scopes_apart(struct output *, scope_test *is_over, const void *argument);
