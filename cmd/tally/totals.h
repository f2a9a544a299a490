/* The total of a side: the base of percentages, of --scale and of --max. */
#pragma once

#include "group_by.h"

/*
 * The size of the first weight's sum over all keys, in its units. It is 0 if the sums are no parts
 * of a whole: they overlap, differ in sign, or do not fit.
 */
int128 total_of(const struct group_by *, size_t side);

/* Bring the first side to the total of the second. Without totals, this and the next end the
 * program. */
void totals_equalize(struct group_by *);

/* Whether the total grew by more than a percentage, which is then reported. */
bool totals_exceed(const struct group_by *, struct decimal percent);
