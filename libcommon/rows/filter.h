/*
 * A filter's rows: read them from standard input, take some numbers out of each, and copy it with
 * the chosen columns appended. The header is passed on, or made up under -H.
 */
#pragma once

#include "rows/tool.h"
#include "rows/value.h"

/* A number that the filter needs from each row. -k moves the last of them. */
struct filter_key {
	enum column column;   /* its name in a header; without one, the keys are the first fields */
	enum value_kind kind; /* VALUE_NUMBER or VALUE_ADDRESS */
};

enum { FILTER_KEYS_LIMIT = 3, FILTER_ROWS = 128 };

/* The keys of some rows. "-" and "?" are NUMBER_UNKNOWN, and so is a bad key, which is reported. */
struct filter_rows {
	size_t count;
	uint64_t keys[FILTER_KEYS_LIMIT][FILTER_ROWS];

	/* For the command to fill: rows with the same context and last key get the same columns. */
	uint64_t contexts[FILTER_ROWS];
};

struct filter *filter_open(
	struct tool *, const struct filter_key[], size_t key_count, unsigned address_digits);

/* Returns how many rows there were. */
uint64_t filter_close(struct filter *);

/* The next rows, or NULL after the last. */
struct filter_rows *filter_read(struct filter *);

/*
 * Print those rows, up to one whose columns are not at hand, and give that one's index. Returns
 * false when all are printed.
 */
bool filter_next_question(struct filter *, size_t *index) MUST_CHECK;

/* Give that row a record's columns. *uses, unless it is NULL, counts the rows that get them. */
void filter_answer(struct filter *, field_getter *, const void *record, uint64_t *uses);
