/* tally's second half: the lines of its result, in order. */
#pragma once

#include "group_by.h"
#include "ranking.h"

struct result_options {
	size_t limit;
	bool by_key;
	bool has_header;
	bool is_diff; /* there are two sides, and keys rank by the size of their change */
};

struct results {
	struct result_options options;

	size_t count; /* of lines, with the header */
	const struct group_by *group_by;
	struct ranking ranking;
	struct buffer numbers;
};

/* The texts are fields joined by tabs, and last until the next line is asked for. */
struct result_line {
	struct text key;
	struct text numbers;
	double amount; /* the first weight, or the change */
	bool is_header;
};

void results_make(struct results *, const struct group_by *, struct result_options);
void results_free(struct results *);
struct result_line results_line(struct results *, size_t index);

/* What the amounts are shares of: the first weight of every key, on the first side. Or 0. */
double results_whole(const struct results *);
