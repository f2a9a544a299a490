/* Put the keys of a table of sums in order. */
#pragma once

#include "base/decimal.h"
#include "base/table.h"

/* What an entry is ranked by, from its value. */
typedef int128 ranking_score(const int128 sums[]);

struct ranking {
	uint32_t *ids; /* for free() */
	size_t count;
};

/*
 * At most limit entries, those with the largest scores. They come largest first with ties in byte
 * order, or, with by_key, all in byte order.
 */
struct ranking ranking_make(const struct table *, ranking_score *, size_t limit, bool by_key);
