/* The keys of a grouping's rows; see group_by.h. */
#pragma once

#include "group_by.h"
#include "tsv/read/parse_simd.h"

constexpr size_t GROUPING_ROWS = 128;

struct key_maker {
	const struct grouping *grouping;

	/* A key that is a run of neighbouring fields is used where it lies. Any other is built. */
	bool is_in_place;
	struct field_choice first, last;
	struct buffer built;

	uint64_t (*numbers)[GROUPING_ROWS]; /* of each field that is rounded */
	quick_converter *convert_decimals;
	quick_converter *convert_addresses;
};

/* For one input, whose header has been read. */
void key_maker_init(struct key_maker *, const struct grouping *);
void key_maker_free(struct key_maker *);

/* The keys last until the next call. Returns false if some row has none. */
bool key_maker_make(struct key_maker *, const struct row rows[], size_t count, struct text keys[]);

/* Whether a row has a key. If not, the reader gets a complaint. */
bool key_maker_check(struct key_maker *, const struct row *, struct reader *);
