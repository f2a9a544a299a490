/*
 * A filter's rows: read them from standard input, take some numbers out of each, and copy it with
 * the chosen columns appended. The header is passed on, or made up under -H.
 */
#pragma once

#include "base/cursor.h"
#include "cli/tool.h"
#include "tsv/filter/suffixes.h"

/* A number that the filter needs from each row. */
struct filter_key {
	enum column column;   /* its name in a header */
	enum value_kind kind; /* VALUE_NUMBER or VALUE_ADDRESS */
	bool may_be_negative; /* any number below 0 then comes as NUMBER_NONE */
};

struct filter_plan {
	const struct cursor *input; /* for reader_adopt; NULL for standard input */

	/*
	 * Without a header, several keys are the first fields, and a lone one is the first field
	 * that starts with 0x, or else field 1. -k moves the last key.
	 */
	struct filter_key keys[FILTER_KEYS_LIMIT];

	/* Columns whose numbers or addresses may differ between rows with the same question. */
	enum column series[FILTER_SERIES_LIMIT];

	unsigned address_digits;
	bool has_few_keys; /* no more than the command has symbols, so no answer need be
				   forgotten */
};

/* The plan must outlive the filter. */
struct filter *filter_open(struct tool *, const struct filter_plan *);

/* Returns how many rows there were. */
uint64_t filter_close(struct filter *);

/* The next rows, or NULL after the last. */
struct filter_rows *filter_read(struct filter *);

/*
 * Print those rows, up to one whose columns are not at hand, and give that one's index. Returns
 * false when all are printed.
 */
[[nodiscard]] bool filter_next_miss(struct filter *, size_t *index);

/* That row's number in a column that the header names, or else NUMBER_UNKNOWN. */
uint64_t filter_number(const struct filter *, enum column);

/* Give that row a record's columns. *uses, unless it is NULL, counts the rows that get them. */
void filter_append(struct filter *, field_getter *, const void *record, uint64_t *uses);
