/*
 * A decoder's rows: the chosen columns, the header, and under -s the sums. They go to the sink by
 * one of three ways:
 *
 *	a row         layout.c formats each field
 *	a batch       batch_writer.c copies each item's text from a row cache
 *	a batch, -s   sum_cache.c counts the items, and aggregate.c merges and prints the counts
 */
#pragma once

#include "tsv/write/batch.h"

/* This prints the header, if the format has one. */
struct output *output_open(struct row_format);

/* Prints the sums that are left. */
void output_close(struct output *);

void output_row(struct output *, const void *record);

/* A tool that has -s must use this, if only with batches of one row. */
void output_batch(struct output *, const struct batch *);

/*
 * Under -s, do not merge rows of different scopes. The rows of a scope that is over are printed
 * early, so that they need no memory.
 */
void output_keep_scopes_apart(struct output *, scope_test *is_over, const void *argument);
