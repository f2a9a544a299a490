/*
 * How a reader gives lines and inlined calls to lines.h. It either adds them all while it
 * reads, or adds units, whose lines and calls it is asked for when an address first falls in them.
 */
#pragma once

#include "sym/lines.h"
#include "sym/table.h"

/* Add the lines, or the calls, of the unit with this number, counting from 0. */
typedef void sym_unit_reader(void *argument, uint32_t unit, bool wants_inlines);

struct sym_sources *sym_sources_open(void);
void sym_sources_close(struct sym_sources *);

/* Call once the file is read. Warns if the file has no lines at all. */
void sym_sources_finish(struct sym_table *);

uint32_t sym_add_file(struct sym_sources *, struct text path);

/* An end of 0 means up to the next line, or the end of the symbol. */
void sym_add_line(struct sym_sources *, struct range, struct sym_line);

/* Returns its id. The name must last as long as the table. */
uint32_t sym_add_inline(struct sym_sources *, struct sym_inline);

/* Where calls overlap, the deeper one is the innermost. */
void sym_add_inline_range(struct sym_sources *, struct range, uint32_t id, uint32_t depth);

void sym_add_unit_range(struct sym_sources *, struct range, uint32_t unit);
void sym_set_unit_reader(struct sym_sources *, sym_unit_reader *, void *argument);
