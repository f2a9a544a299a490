/* The columns of the symbol at an address, which mapsym and heapmap both append. */
#pragma once

#include "sym/lists.h"
#include "sym/resolver.h"
#include "tsv/write/value.h"

/* clang-format off */
#define LOCATION_EXTRA_COLUMNS \
	{ COL_START, EXTRA, 0, "the symbol's address, as loaded" }, \
	{ COL_SIZE, EXTRA, 0, "the bytes that it covers" }, \
	{ COL_ALIASES, EXTRA, 0, "every name at its address" }, \
	{ COL_RAW, EXTRA, 0, "its name as the file spells it" }, \
	{ COL_FILE, EXTRA, SYM_LINES, "the source file of the innermost frame" }, \
	{ COL_LINE, EXTRA, SYM_LINES, "the line in it" }, \
	{ COL_INLINED, EXTRA, SYM_INLINES, "the inlined functions, from the outermost" }, \
	{ COL_INLINED_AT, EXTRA, SYM_INLINES, "the FILE:LINE of the call of each" }
/* clang-format on */

static inline struct value
location_symbol_field(const struct sym_location *location, enum column column)
{
	const struct sym_symbol symbol = sym_get(location->table, location->symbol);

	if (column == COL_OBJECT)
		return value_text(symbol.object.length > 0 ? symbol.object :
							     sym_facts(location->table)->module);
	if (symbol.raw_name.length == 0)
		return value_unknown();
	switch (column) {
	case COL_SYMBOL:
		return value_text(sym_readable(location->table, symbol.raw_name));
	case COL_OFFSET:
		return value_number(location->offset);
	case COL_START:
		return value_address(symbol.start + location->bias);
	case COL_SIZE:
		return value_number(symbol.end - symbol.start);
	default:
		return value_text(symbol.raw_name);
	}
}

/* A column that is a list is made in the given room. */
static inline struct value
location_field(const struct sym_location *location, struct sym_list *list, enum column column)
{
	if (location->table == nullptr)
		return value_unknown();
	/* Where there is no line, the debug information does not tell that nothing was inlined. */
	if ((column == COL_INLINED || column == COL_INLINED_AT) && location->inlined == SYM_NONE &&
		location->line.file == 0)
		return value_unknown();
	switch (column) {
	case COL_FILE:
		return value_text(sym_file_name(location->table, location->line.file));
	case COL_LINE:
		return location->line.line != 0 ? value_number(location->line.line) :
						  value_unknown();
	case COL_ALIASES:
		sym_list_aliases(list, location->table, location->symbol);
		break;
	case COL_INLINED:
		sym_list_inlined(list, location->table, location->inlined);
		break;
	case COL_INLINED_AT:
		sym_list_calls(list, location->table, location->inlined);
		break;
	default:
		return location_symbol_field(location, column);
	}
	return value_list(list->items, list->count);
}
