/*
 * An address space: disjoint ranges, each with a name and an offset into what it names. A space is
 * a value. Copying one takes constant time, and changing a copy leaves the others as they were, so
 * a fork or a history of every state costs little. NULL is the empty space.
 */
#pragma once

#include <stdint.h>

#include "base/text.h"

struct sym_space;

struct sym_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset; /* of start */
	struct text name;     /* must outlive the space */
	struct text build_id; /* the same; empty if it is not known */
};

/* Each copy needs its own sym_space_free. */
struct sym_space *sym_space_copy(struct sym_space *);
void sym_space_free(struct sym_space *);

/* Add a mapping in place of whatever it overlaps. Returns false if it is empty. */
bool sym_space_map(struct sym_space **, const struct sym_mapping *);

/* Remove a range, trimming or splitting the mappings at its ends. Returns false if it hit none. */
bool sym_space_unmap(struct sym_space **, uint64_t start, uint64_t end);

/* The last mapping that starts at or below an address, or NULL; valid until a change. */
const struct sym_mapping *sym_space_below(const struct sym_space *, uint64_t address);

/* The first mapping that ends above an address, or NULL. */
const struct sym_mapping *sym_space_above(const struct sym_space *, uint64_t address);
