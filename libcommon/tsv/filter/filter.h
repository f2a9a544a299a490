/*
 * A filter reads rows, takes some numbers out of each, and copies it with the chosen columns
 * appended. The header is passed on, or made up under -H.
 */
#pragma once

#include "tsv/filter/plan.h"

/* Count the rows in *row_count. Returns false after reporting that none could be read. */
[[nodiscard]] bool filter_run(const struct filter_plan *, const struct row_format *,
	uint64_t *row_count, struct report *);

/* A row's number in a column that the header names, or else NUMBER_UNKNOWN. */
uint64_t filter_number(const struct filter_rows *, size_t index, enum column);
