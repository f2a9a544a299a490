/*
 * A filter reads rows, takes some numbers out of each, and copies it with the chosen columns
 * appended. The header is passed on, or made up under -H.
 */
#pragma once

#include "tsv/filter/plan.h"

/* All the rows: the sum of their weights if the header names some, or else their count. */
struct filter_total {
	uint64_t weight;
	const char *unit; /* such as "cycle" or "row" */
};

/* Returns false after reporting that none could be read. */
[[nodiscard]] bool filter_run(const struct filter_plan *, const struct row_format *,
	struct filter_total *, struct report *);
