/*
 * The text that a filter puts behind its rows. It is spelled out once for each question, with gaps
 * for the numbers that differ from row to row.
 */
#pragma once

#include "tsv/read/reader.h"
#include "tsv/write/row_cache.h"
#include "tsv/write/value.h"

constexpr size_t FILTER_KEYS_LIMIT = 3;
constexpr size_t FILTER_SERIES_LIMIT = 4;
constexpr size_t FILTER_ROWS = 256;

struct filter_rows {
	size_t count;

	/* "-" and "?" are NUMBER_UNKNOWN, and so is a bad key, which is reported. */
	uint64_t keys[FILTER_KEYS_LIMIT][FILTER_ROWS];

	/*
	 * For the command to fill. Rows with the same question get the same columns, but for the
	 * series.
	 */
	struct cache_key cache_keys[FILTER_ROWS];
	uint64_t series[FILTER_SERIES_LIMIT][FILTER_ROWS];
};

struct suffixes {
	/* The caller's to fill: the rows at hand, of which none is printed yet. */
	struct filter_rows batch;
	struct row rows[FILTER_ROWS];
	size_t printed;

	struct buffer draft; /* the caller may add text to it */

	const enum column *series;
	unsigned address_digits;
	size_t piece_start;
	struct row_cache row_cache;
};

/* The series must outlive the answers. */
void suffixes_init(struct suffixes *, const enum column series[FILTER_SERIES_LIMIT],
	unsigned address_digits, bool has_few_keys);
void suffixes_free(struct suffixes *);

/* Print rows with their answers. Returns true if it stops at one that has none yet. */
[[nodiscard]] bool suffixes_print(struct suffixes *, struct buffer *output);

/* Add a value to the draft; or a gap, if it is a number of a series. */
void suffixes_add_value(struct suffixes *, enum column, struct value);

/* The draft becomes the answer that was lacking. *uses, unless it is NULL, counts its rows. */
void suffixes_keep(struct suffixes *, uint64_t *uses);
