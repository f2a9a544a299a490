/* The lists of names that belong to one address. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "sym/lines.h"

/* Room for one list at a time. All zeros is ready for use. */
struct sym_list {
	VEC(struct text) items; /* NULL bytes for an unknown one */
	struct arena arena;
};

void sym_list_free(struct sym_list *);

/* Every name at a symbol's address, with its own first. */
void sym_list_aliases(struct sym_list *, struct sym_table *, uint32_t symbol);

/*
 * From the outermost inlined call down to this one: the functions, or the FILE:LINE of each call.
 */
void sym_list_inlined(struct sym_list *, struct sym_table *, uint32_t inlined);
void sym_list_calls(struct sym_list *, struct sym_table *, uint32_t inlined);
