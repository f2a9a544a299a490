/* What a filter does with the first line of its input; see filter.h. */
#pragma once

#include "tsv/filter/plan.h"
#include "tsv/read/input_table.h"

struct filter_fields {
	const struct filter_key *keys;

	size_t count;
	struct field_choice choices[FILTER_KEYS_LIMIT];
	struct input_table table;
};

/*
 * Find out which fields hold the keys, and print the header if there is to be one. Returns false
 * after reporting that a key is not there.
 */
[[nodiscard]] bool filter_read_header(
	struct filter_fields *, const char *key_field, const struct row_format *);

/* A key in any form that is allowed. "-" and "?" give NUMBER_UNKNOWN. */
[[nodiscard]] bool filter_parse_key(struct text, const struct filter_key *, uint64_t *key);
