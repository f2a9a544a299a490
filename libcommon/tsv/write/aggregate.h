/*
 * The sums of -s. A row is spelled as two keys, the columns that its batch shares and the others,
 * and each key is kept once. What is summed is then a short entry under two numbers.
 */
#pragma once

#include "tsv/write/batch.h"

/* Some rows that are merged. */
struct ledger_entry {
	uint32_t item_key;
	uint64_t first;
	uint64_t weights[WEIGHTS_LIMIT]; /* in the order of the layout */
};

struct ledger *ledger_open(const struct row_format *);

/* Prints the sums that are left. */
void ledger_close(struct ledger *);

/* See output_keep_scopes_apart. */
void ledger_keep_scopes_apart(struct ledger *, scope_test *is_over, const void *argument);

/* Turn to the scope and shared columns of a batch, which the calls that follow are about. */
void ledger_turn_to(struct ledger *, const struct batch *);

/* The entry for one row of that batch. */
struct ledger_entry ledger_spell(struct ledger *, const struct batch *, size_t index);

void ledger_add(struct ledger *, const struct ledger_entry *);
