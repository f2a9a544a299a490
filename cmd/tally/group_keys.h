/* The keys of tally's rows; see group_by.h. */
#pragma once

#include "group_by.h"
#include "tsv/read/parse_simd.h"

constexpr size_t GROUP_BY_ROWS = 128;

struct key_maker {
	const struct group_by *group_by;

	/* A key that is a run of neighbouring fields is used where it lies. Any other is built. */
	bool is_in_place;
	struct field_choice first, last;
	struct buffer built;

	uint64_t (*numbers)[GROUP_BY_ROWS]; /* of each field that is rounded */
	field_parser *parse_decimals;
	field_parser *parse_addresses;
};

/* For one input, whose header has been read. */
void key_maker_init(struct key_maker *, const struct group_by *);
void key_maker_free(struct key_maker *);

/* The keys last until the next call. Returns false if some row has none. */
bool key_maker_make(struct key_maker *, const struct row rows[], size_t count, struct text keys[]);

/* Whether a row has a key. If not, the reader gets a complaint. */
bool key_maker_check(struct key_maker *, const struct row *, struct reader *);
