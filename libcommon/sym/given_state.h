/* The inside of given_files.h, for given_files.c and references.c. */
#pragma once

#include "sym/given_files.h"
#include "sym/name_index.h"

struct sym_given_file {
	struct sym_placement placement;
	struct sym_table *table;
	struct sym_name_index names;
	bool has_load_address;
	bool is_unplaced; /* its address is not known, so only offsets into it mean anything */
};

struct sym_given_files {
	struct sym_resolver *resolver;
	bool takes_offsets;
	struct report *report;
	VEC(struct sym_given_file) files;
	VEC(struct sym_placement) placed;
	const char *root;
	size_t given_count; /* the files after these were named by references */
	struct table named; /* their indexes plus 1, by path */
	uint64_t reference_count;
};
