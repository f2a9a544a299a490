/*
 * tally's first half: read rows, and add up their weights under their keys. group_fields.c finds
 * the fields, group_keys.c makes the keys, and results.h takes over from here.
 */
#pragma once

#include "base/table.h"
#include "cli/tool.h"
#include "tsv/read/input_table.h"

constexpr size_t GROUP_BY_WEIGHTS_LIMIT = 32;

struct key_field {
	struct field_choice choice;
	uint64_t multiple; /* to round down to, or 0 */
};

struct group_by {
	struct table table; /* a value is an array of int128: each weight, for each side */
	size_t weight_count, sides;
	unsigned places[GROUP_BY_WEIGHTS_LIMIT]; /* the sums of a weight are in units of 10^-places
						  */
	struct buffer key_names;                 /* joined by tabs */
	struct buffer weight_names;

	struct tool *tool;
	struct key_field *keys;
	size_t key_count; /* 0 for every field that is not a weight */
	struct field_choice weights[GROUP_BY_WEIGHTS_LIMIT];
	bool has_default_weight;
	struct input_table input; /* with the header of the last one that had one */
	bool is_inclusive;        /* the first weight is, so its sums are no parts of a whole */
	bool is_named;            /* the names come from an input */
};

/* The lists are those of -k and -w, or NULL. Sides are summed apart: 1, or 2 for a comparison. */
void group_by_init(
	struct group_by *, struct tool *, const char *keys, const char *weights, size_t sides);
void group_by_free(struct group_by *);

/* Give a weight more places, in all its sums. */
void group_by_add_places(struct group_by *, size_t weight, unsigned more);

/* Add the rows of a file to one side. A file that cannot be opened ends the program. */
void group_by_read(struct group_by *, const char *path, size_t side);
