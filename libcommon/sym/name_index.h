/* From a symbol's name to its place. */
#pragma once

#include "base/table.h"
#include "base/vec.h"
#include "sym/symtab.h"

/* The symbols that share a name form a list. A link is known by its index plus 1. */
struct sym_name_link {
	uint32_t id;
	uint32_t next;
};

/* All zeros is an index that has not been built. It is built on first use. */
struct sym_name_index {
	struct table first_links; /* by name */
	VEC(struct sym_name_link) links;
	bool is_built, has_readable_names;
};

void sym_name_index_free(struct sym_name_index *);

/*
 * Find the symbol with a name, raw or readable. A size other than 0 must fit it: the
 * kernel counts up to the next symbol. Returns how many different symbols fit.
 */
size_t sym_find_name(struct sym_name_index *, struct sym_table *, struct text name, uint64_t size,
	struct sym_symbol *found);
