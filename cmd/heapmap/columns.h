/* The columns of heapmap: those of a range and those of the filter, and their values. */
#pragma once

#include "cli/symbol_columns.h"
#include "heap/files.h"
#include "tsv/write/output.h"

static const struct column_def range_columns[] = {
	{ COL_START, DEFAULT, 0, "the first address of the range" },
	{ COL_END, DEFAULT, 0, "the address after its last" },
	{ COL_SIZE, DEFAULT, 0, "its size in bytes" },
	{ COL_PERMS, DEFAULT, 0, "rwx, and p for private or s for shared where the source tells" },
	{ COL_FILE_OFFSET, DEFAULT, 0, "where in its file it starts" },
	{ COL_SAVED, DEFAULT, 0, "how many of its bytes the source holds" },
	{ COL_OBJECT, DEFAULT, 0, "the file's path, or a label such as [heap]" },
	{ COL_RSS, EXTRA, HEAP_NEED_USAGE, "its bytes in memory, from smaps or a pid" },
	{ COL_PSS, EXTRA, HEAP_NEED_USAGE, "this process's share of those" },
	{ COL_DIRTY, EXTRA, HEAP_NEED_USAGE, "those that have been written to" },
	{ COL_SWAP, EXTRA, HEAP_NEED_USAGE, "its bytes in swap" },
	{},
};

static const struct column_def place_columns[] = {
	{ COL_OBJECT, DEFAULT, 0, "the file that the address belongs to, or a label" },
	{ COL_FILE_OFFSET, DEFAULT, 0, "where in that file it is" },
	{ COL_SYMBOL, DEFAULT, 0, "the function or variable" },
	{ COL_WORD, EXTRA, 0, "the machine word at the address" },
	{ COL_PERMS, EXTRA, 0, "the permissions of its range" },
	{ COL_OFFSET, EXTRA, 0, "bytes from the start of the symbol" },
	LOCATION_EXTRA_COLUMNS,
	{},
};

struct answer {
	const struct heap_space *space;
	uint64_t address;
	struct heap_place place;
	struct sym_location location;
	bool has_word;         /* which is a series, and so needs no value here */
	struct sym_list *list; /* room for a column that is a list */
};

static struct value
range_field(const void *record, enum column column)
{
	const struct answer *const answer = record;
	const struct sym_region *const region = answer->place.region;

	switch (column) {
	case COL_START:
		return value_address(region->start);
	case COL_END:
		return value_address(region->end);
	case COL_SIZE:
		return value_number(region->end - region->start);
	case COL_PERMS:
		return value_string(region->perms[0] != '\0' ? region->perms : nullptr);
	case COL_FILE_OFFSET:
		return value_number(region_file_offset(region, answer->address));
	case COL_SAVED:
		return value_number(heap_count_saved(answer->space, region_range(region)));
	case COL_RSS:
		return value_number(region->rss);
	case COL_PSS:
		return value_number(region->pss);
	case COL_DIRTY:
		return value_number(region->dirty);
	case COL_SWAP:
		return value_number(region->swap);
	default:
		return value_text(heap_place_object(&answer->place));
	}
}

static bool
is_of_range(enum column column)
{
	return column == COL_OBJECT || column == COL_FILE_OFFSET || column == COL_PERMS;
}

static bool
needs_symbols(const struct layout *layout)
{
	for (size_t i = 0; i < layout->count; i++)
		if (layout->columns[i] != COL_WORD && !is_of_range(layout->columns[i]))
			return true;
	return false;
}

static struct value
place_field(const void *record, enum column column)
{
	const struct answer *const answer = record;

	if (column == COL_WORD)
		return answer->has_word ? value_address(0) : value_unknown();
	if (is_of_range(column))
		return answer->place.region != nullptr ? range_field(answer, column) :
							 value_unknown();
	return location_field(&answer->location, answer->list, column);
}
