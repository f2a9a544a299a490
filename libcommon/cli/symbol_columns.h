/* The columns of the symbol at an address, for every tool that names addresses. */
#pragma once

#include "cli/rows.h"
#include "sym/lists.h"
#include "sym/location.h"
#include "tsv/write/layout.h"
#include "tsv/write/row_cache.h"

/* The record of a tool with these columns begins with this. */
struct symbol_rows {
	const struct sym_location *locations; /* by index */
	struct sym_list *list;                /* room for a column that is a list */
};

column_test symbol_is_found, symbol_is_named, symbol_has_line, symbol_has_debug_info;
column_getter symbol_name, symbol_offset, symbol_object, symbol_start, symbol_size, symbol_aliases,
	symbol_raw_name, symbol_file, symbol_line, symbol_inlined, symbol_inlined_at;

#define OF_SYMBOL(getter) COMPUTED(getter), .is_known = symbol_is_named, .varies = PER_ITEM

#define SYMBOL_OFFSET COMPUTED(symbol_offset), .is_known = symbol_is_named, .varies = PER_ROW

/* Each has the given needs, and those of enum sym_flag. */
#define SYMBOL_COLUMNS(more_needs) \
	{ COL_START, EXTRA, "the symbol's address, as loaded", OF_SYMBOL(symbol_start), \
		.needs = (more_needs) }, \
		{ COL_SIZE, EXTRA, "the bytes that it covers", OF_SYMBOL(symbol_size), \
			.needs = (more_needs) }, \
		{ COL_ALIASES, EXTRA, "every name at its address", COMPUTED(symbol_aliases), \
			.is_known = symbol_is_found, .varies = PER_ITEM, .needs = (more_needs) }, \
		{ COL_RAW, EXTRA, "its name as the file spells it", OF_SYMBOL(symbol_raw_name), \
			.needs = (more_needs) }, \
		{ COL_FILE, EXTRA, "the source file of the innermost frame", \
			COMPUTED(symbol_file), .is_known = symbol_is_found, .varies = PER_ITEM, \
			.needs = (more_needs) | SYM_LINES }, \
		{ COL_LINE, EXTRA, "the line in it", COMPUTED(symbol_line), \
			.is_known = symbol_has_line, .varies = PER_ROW, \
			.needs = (more_needs) | SYM_LINES }, \
		{ COL_INLINED, EXTRA, "the inlined functions, from the outermost", \
			COMPUTED(symbol_inlined), .is_known = symbol_has_debug_info, \
			.varies = PER_ITEM, .needs = (more_needs) | SYM_INLINES }, \
	{ \
		COL_INLINED_AT, EXTRA, "the FILE:LINE of the call of each", \
			COMPUTED(symbol_inlined_at), .is_known = symbol_has_debug_info, \
			.varies = PER_ITEM, .needs = (more_needs) | SYM_INLINES \
	}

/* Whether the chosen columns tell of source lines or inlined calls. */
bool symbol_needs_source(const struct tool *);

/* Whether rows under a header weigh a whole block or more, but have only its first address. */
bool header_is_of_blocks(const struct header *);

/* End the program, naming the pipeline that sums by line. */
void symbol_refuse_blocks(struct tool *);

/* The cache keys that decide these columns, and whatever follows from a placement's id. */
static inline void
symbol_set_cache_keys(struct cache_key keys[], const struct sym_location locations[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		keys[i] = (struct cache_key){ sym_location_source_id(&locations[i]),
			sym_location_symbol_id(&locations[i]) };
}
