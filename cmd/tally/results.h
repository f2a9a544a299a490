/* tally's second half: the lines of its result, in order. */
#pragma once

#include "group_by.h"
#include "ranking.h"

/* Set the first four, then call standings_make. */
struct standings {
	size_t limit;
	bool by_key;
	bool has_header;
	bool is_diff; /* the grouping has two sides, and keys rank by the size of their change */

	size_t count; /* of lines, with the header */
	const struct grouping *grouping;
	struct ranking ranking;
	struct buffer numbers;
};

/* The texts are fields joined by tabs, and last until the next line is asked for. */
struct standing {
	struct text key;
	struct text numbers;
	double amount; /* the first weight, or the change */
	bool is_header;
};

void standings_make(struct standings *, const struct grouping *);
void standings_free(struct standings *);
struct standing standings_line(struct standings *, size_t index);

/* What the amounts are shares of: the first weight of every key, on the first side. */
double standings_whole(const struct standings *);
