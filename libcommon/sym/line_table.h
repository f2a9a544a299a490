/*
 * How a reader gives lines and inlined calls to lines.h. It either adds them all while it
 * reads, or adds units, whose lines and calls it is asked for when an address first falls in them.
 */
#pragma once

#include "sym/lines.h"
#include "sym/table.h"

struct sym_unit_reader {
	/* Add the lines, or the calls, of the unit with this number, counting from 0. */
	void (*read)(void *argument, uint32_t unit, bool wants_inlines);
	/* The name for a call that was added without one. NULL bytes if it is unknown. */
	struct text (*name)(void *argument, uint32_t unit, uint64_t reference);
	/*
	 * Add the ranges of units that are costly to find, once an address is in none. May be NULL.
	 */
	void (*add_more_ranges)(void *argument);
};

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

/* Most names are never asked for, so a reader may leave a reference of its own instead. */
uint32_t sym_add_unnamed_inline(struct sym_sources *, struct sym_line call, uint32_t caller,
	uint32_t unit, uint64_t reference);

/* Mark code whose inlined calls cannot be told, whatever else has been added for it. */
void sym_add_unknown_inline(struct sym_sources *, struct range);

/* Where units overlap, the higher rank wins. */
void sym_add_unit_range(struct sym_sources *, struct range, uint32_t unit, uint32_t rank);
void sym_set_unit_reader(
	struct sym_sources *, const struct sym_unit_reader *, void *argument, size_t unit_count);
