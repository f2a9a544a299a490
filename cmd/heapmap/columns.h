/* The columns of heapmap: those of a range, and those of the filter. */
#pragma once

#include "cli/symbol_columns.h"
#include "heap/files.h"
#include "tsv/filter/plan.h"

struct range_row {
	const struct heap_space *space;
	const struct sym_region *region;
};

/* The rows at hand in the filter. */
struct place_rows {
	struct symbol_rows symbols;
	struct sym_location locations[FILTER_ROWS];
	struct heap_place places[FILTER_ROWS];
	const uint64_t *addresses;
	struct heap_files *files;
	bool needs_symbols;
};

/* Above the bits of enum sym_flag. */
constexpr unsigned NEED_SYMBOL = 1 << 16;

extern const struct column_def range_columns[], place_columns[];
