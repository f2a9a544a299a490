/* Several symbol files, each at its load address, as one map of run-time addresses. */
#pragma once

#include "base/selection.h"
#include "sym/lines.h"

/* What is at an address. */
struct sym_location {
	struct sym_table *table; /* NULL if no symbol covers it; then the rest means nothing */
	uint32_t table_id;
	uint32_t symbol;
	uint64_t bias;      /* a run-time address less its link-time one */
	uint64_t looked_up; /* the link-time address */
	uint64_t offset;    /* into the symbol */
	struct sym_line line;
	uint32_t inlined; /* the innermost inlined call, or SYM_NONE */
};

enum sym_resolver_flag {
	/* Each address is that of the instruction after a call, and the call is looked up. */
	SYM_RESOLVER_RETURNS = 1 << 0,
	/* Files that overlap for want of load addresses are kept, for offsets into them alone. */
	SYM_RESOLVER_OFFSETS = 1 << 1,
};

struct sym_resolver *sym_resolver_open(const struct sym_options *, unsigned flags, struct report *);
void sym_resolver_close(struct sym_resolver *);

/*
 * Add a file at a load address, or for NULL where it was linked. Returns false after reporting that
 * it cannot be read, or overlaps another.
 */
[[nodiscard]] bool sym_resolver_add(
	struct sym_resolver *, const char *path, const uint64_t *load_address);

/* Enough for every file. */
unsigned sym_resolver_address_digits(const struct sym_resolver *);

/* An address may be NUMBER_UNKNOWN. Many at once are quicker, as their cache misses overlap. */
void sym_resolver_find(struct sym_resolver *, const uint64_t addresses[], size_t count,
	struct sym_location locations[]);

/* The same for an offset into the module of some name, as a crash log gives it. */
void sym_resolver_find_offset(
	struct sym_resolver *, struct text module, uint64_t offset, struct sym_location *);

/* Visit every name of every symbol, file by file in order of address. */
void sym_resolver_list(const struct sym_resolver *,
	void (*visit)(void *argument, const struct sym_location *), void *argument);

/* Spots for which these two agree differ only in their offsets and line numbers. */
static inline uint64_t
sym_location_symbol_id(const struct sym_location *location)
{
	return (uint64_t)(location->line.line != 0) << 63 | (uint64_t)location->table_id << 32 |
		location->symbol;
}

static inline uint64_t
sym_location_source_id(const struct sym_location *location)
{
	return (uint64_t)location->line.file << 32 | location->inlined;
}
