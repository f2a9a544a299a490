/*
 * The sums of -s. A row is formatted as two keys, the columns that its batch shares and the others,
 * and each key is kept once. What is summed is then a short entry under two numbers.
 */
#pragma once

#include "tsv/write/batch.h"

/* Some rows that are merged. */
struct aggregate_entry {
	uint32_t item_key;
	uint64_t first;
	uint64_t weights[WEIGHTS_LIMIT]; /* in the order of the layout */
};

struct aggregate *aggregate_open(const struct row_format *);

/* Prints the sums that are left. */
void aggregate_close(struct aggregate *);

/* See output_keep_scopes_apart. */
void aggregate_keep_scopes_apart(struct aggregate *, scope_test *is_over, const void *argument);

/* Turn to the scope and shared columns of a batch, which the calls that follow are about. */
void aggregate_switch_to(struct aggregate *, const struct batch *);

/* The entry for one row of that batch. */
struct aggregate_entry aggregate_entry_of(struct aggregate *, const struct batch *, size_t index);

void aggregate_add(struct aggregate *, const struct aggregate_entry *);
