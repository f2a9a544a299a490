/* The columns of the symbol at an address, which mapsym and heapmap both append. */
#pragma once

#include "sym/lists.h"
#include "sym/resolver.h"
#include "tsv/write/value.h"

/* clang-format off */
#define SPOT_EXTRA_COLUMNS \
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
spot_symbol_field(const struct sym_spot *spot, enum column column)
{
	const struct sym_symbol symbol = sym_get(spot->table, spot->symbol);

	if (column == COL_OBJECT)
		return value_text(
			symbol.object.length > 0 ? symbol.object : sym_facts(spot->table)->module);
	if (symbol.raw_name.length == 0)
		return value_unknown();
	switch (column) {
	case COL_SYMBOL:
		return value_text(sym_readable(spot->table, symbol.raw_name));
	case COL_OFFSET:
		return value_number(spot->offset);
	case COL_START:
		return value_address(symbol.start + spot->bias);
	case COL_SIZE:
		return value_number(symbol.end - symbol.start);
	default:
		return value_text(symbol.raw_name);
	}
}

/* A column that is a list is made in the given room. */
static inline struct value
spot_field(const struct sym_spot *spot, struct sym_list *list, enum column column)
{
	if (spot->table == nullptr)
		return value_unknown();
	/* Where there is no line, the debug information does not tell that nothing was inlined. */
	if ((column == COL_INLINED || column == COL_INLINED_AT) && spot->inlined == SYM_NONE &&
		spot->line.file == 0)
		return value_unknown();
	switch (column) {
	case COL_FILE:
		return value_text(sym_file_name(spot->table, spot->line.file));
	case COL_LINE:
		return spot->line.line != 0 ? value_number(spot->line.line) : value_unknown();
	case COL_ALIASES:
		sym_list_aliases(list, spot->table, spot->symbol);
		break;
	case COL_INLINED:
		sym_list_inlined(list, spot->table, spot->inlined);
		break;
	case COL_INLINED_AT:
		sym_list_calls(list, spot->table, spot->inlined);
		break;
	default:
		return spot_symbol_field(spot, column);
	}
	return value_list(list->items, list->count);
}
