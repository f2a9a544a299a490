/* Where an address is in the source, for a table that was opened with SYM_LINES or SYM_INLINES. */
#pragma once

#include "sym/symtab.h"

/* Of the innermost frame. The file is an id; either is 0 if it is unknown. */
struct sym_line {
	uint32_t file;
	uint32_t line;
};

/* A call that was inlined. */
struct sym_inline {
	struct text raw_name; /* of the function called */
	struct sym_line call;
	uint32_t caller; /* another inlined call, or SYM_NONE for the symbol itself */
};

struct sym_line sym_find_line(struct sym_table *, uint64_t address);

/* Visit the start of each run of code that has a line, in no particular order. */
typedef void sym_line_visitor(void *argument, uint64_t address, struct sym_line);
void sym_visit_lines(struct sym_table *, sym_line_visitor *, void *argument);

/* NULL bytes for the id 0. The text lasts until the next lookup. */
struct text sym_file_name(const struct sym_table *, uint32_t file);

/* The innermost inlined call at an address, or SYM_NONE. */
uint32_t sym_find_inline(struct sym_table *, uint64_t address);
struct sym_inline sym_get_inline(const struct sym_table *, uint32_t id);
