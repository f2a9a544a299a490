/* What a filter does with the first line of its input; see filter.h. */
#pragma once

#include "tsv/filter/filter.h"
#include "tsv/read/header.h"

struct filter_fields {
	const struct filter_key *keys;
	size_t count;
	struct field_choice choices[FILTER_KEYS_LIMIT];
	struct header header;
};

/* Find out which fields hold the keys, and print the header if there is to be one. */
void filter_read_header(struct tool *, struct reader *, struct filter_fields *);

/* A key in any spelling that is allowed. "-" and "?" give NUMBER_UNKNOWN. */
[[nodiscard]] bool filter_parse_key(struct text, const struct filter_key *, uint64_t *key);
