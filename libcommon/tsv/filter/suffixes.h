/* The text that a filter puts behind its rows: a row template for each cache key. */
#pragma once

#include "tsv/filter/plan.h"
#include "tsv/write/row_template.h"

struct suffixes {
	struct filter_rows batch; /* the caller fills in its rows and keys */
	const struct filter_plan *plan;
	const struct row_format *format;
	struct template_draft draft;
	struct row_cache cache;
	uint64_t serial; /* the last cache key, if the layout is not cached */
};

/* The plan and the format must outlive the result. */
struct suffixes *suffixes_open(const struct filter_plan *, const struct row_format *);
void suffixes_close(struct suffixes *);

/* Add the suffix of the row at an index to the draft. */
typedef void suffix_maker(struct suffixes *, size_t index);

/* Look up the rows of the batch, and print each with its suffix. */
void suffixes_print(struct suffixes *, suffix_maker *);

/* For a suffix_maker: add the layout's column at some place. */
void suffixes_add_column(struct suffixes *, size_t place, size_t index);
