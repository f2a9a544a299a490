/* What a command tells a filter: which numbers it needs from each row, and how to look them up. */
#pragma once

#include "tsv/read/header.h"
#include "tsv/write/layout.h"
#include "tsv/write/row_cache.h"

constexpr size_t FILTER_KEYS_LIMIT = 3;
constexpr size_t FILTER_ROWS = 256;

struct filter_key {
	enum column column;   /* its name in a header */
	enum value_kind kind; /* VALUE_NUMBER or VALUE_ADDRESS */
	bool may_be_negative; /* any number below 0 then comes as NUMBER_NONE */

	/* Optional: read a key in a form of the command's own. */
	bool (*parse_other)(void *argument, struct text, uint64_t *key);
	void *argument;
};

/* The rows at hand. */
struct filter_rows {
	size_t count;
	struct row rows[FILTER_ROWS];
	const struct header *header;

	/* "-" and "?" are NUMBER_UNKNOWN, and so is a bad key, which is reported. */
	uint64_t keys[FILTER_KEYS_LIMIT][FILTER_ROWS];

	/* What on_miss counts: 1, unless the header names a weight. */
	uint64_t weights[FILTER_ROWS];

	/* For look_up to fill. Rows with equal ones agree in the columns that are PER_ITEM. */
	struct cache_key cache_keys[FILTER_ROWS];
};

struct filter_plan {
	const struct cursor *input; /* for reader_adopt; NULL for standard input */

	/*
	 * Without a header, several keys are the first fields, and a lone one is the first field
	 * that starts with 0x, or else field 1.
	 */
	struct filter_key keys[FILTER_KEYS_LIMIT];
	const char *key_field; /* the argument of -k, which moves the last key; or NULL */

	/* The record of the appended columns. Its index is that of a row among those at hand. */
	void *record;

	/*
	 * Set the cache keys, and unless the plan is lazy, make the record hold for all the rows.
	 */
	void (*look_up)(void *record, struct filter_rows *);

	/*
	 * Optional: called for a row whose cache key is new. Returns NULL, or where to add up the
	 * weights of the rows with that key.
	 */
	uint64_t *(*on_miss)(void *record, const struct filter_rows *, size_t index);

	/* Only on_miss fills the record, so the cache keys must decide the PER_ROW columns too. */
	bool is_lazy;

	/* There are no more cache keys than the command has symbols, so none need be forgotten. */
	bool has_few_keys;
};
