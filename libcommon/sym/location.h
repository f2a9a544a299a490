/* From an address in a module to its symbol, line and inlined calls. Every tool comes this way. */
#pragma once

#include "sym/lines.h"
#include "sym/resolver.h"

/* A module at its load address. */
struct sym_placement {
	struct sym_module *module;
	uint64_t bias; /* a run-time address less its link-time one */
	bool is_exact; /* its addresses are no return addresses, even under SYM_RETURNS */
	uint32_t id;   /* the caller's number for it, below 2^27 */
};

/* What is at an address. */
struct sym_location {
	struct sym_table *table; /* NULL if no symbol covers it */
	uint64_t bias;
	uint64_t link_address; /* that was looked up */
	uint64_t offset;       /* into the symbol */
	uint32_t symbol;
	uint32_t inlined;     /* the innermost inlined call, or SYM_NONE */
	struct sym_line line; /* under SYM_LINES or SYM_INLINES */
	uint32_t placement;   /* its id */
	uint32_t subset;      /* which of the module's subsets the table is, from 1; or 0 */
};

constexpr struct sym_location SYM_NOWHERE = { .symbol = SYM_NONE, .inlined = SYM_NONE };

/*
 * Look up each address in the first placement that has a symbol for it. Each module must have a
 * table, and if there are several, a sorted one. Many addresses at once are quicker, as their cache
 * misses overlap.
 */
void sym_locate(const struct sym_placement[], size_t placement_count, const uint64_t addresses[],
	size_t count, struct sym_location[]);

/* One address in a module, which need not have a table. */
struct sym_location sym_locate_one(struct sym_module *, uint64_t bias, uint64_t address);

/* NULL bytes if no named symbol is there. */
struct text sym_location_name(const struct sym_location *);

/* Where to count an address that a module left unnamed and the user could mend, or NULL. */
uint64_t *sym_unresolved_count(struct sym_module *, const struct sym_location *);

/* Locations for which both of these agree differ only in their offsets and line numbers. */
static inline uint64_t
sym_location_symbol_id(const struct sym_location *location)
{
	return (uint64_t)location->placement << 37 | (uint64_t)location->subset << 33 |
		(uint64_t)(location->line.line != 0) << 32 | location->symbol;
}

static inline uint64_t
sym_location_source_id(const struct sym_location *location)
{
	return (uint64_t)location->line.file << 32 | location->inlined;
}
