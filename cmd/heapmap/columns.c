#include "columns.h"

static struct value
perms_of(const struct sym_region *region)
{
	return value_string(region->perms[0] != '\0' ? region->perms : nullptr);
}

static struct value
range_size(const void *record, size_t)
{
	const struct range_row *const row = record;

	return value_number(row->region->end - row->region->start);
}

static struct value
range_perms(const void *record, size_t)
{
	const struct range_row *const row = record;

	return perms_of(row->region);
}

static struct value
range_saved(const void *record, size_t)
{
	const struct range_row *const row = record;

	return value_number(heap_count_saved(row->space, region_range(row->region)));
}

static bool
is_mapped(const void *record, size_t index)
{
	const struct place_rows *const rows = record;

	return rows->places[index].region != nullptr;
}

static struct value
place_object(const void *record, size_t index)
{
	const struct place_rows *const rows = record;

	return value_text(heap_place_object(&rows->places[index]));
}

static struct value
place_file_offset(const void *record, size_t index)
{
	const struct place_rows *const rows = record;

	return value_number(region_file_offset(rows->places[index].region, rows->addresses[index]));
}

static struct value
place_perms(const void *record, size_t index)
{
	const struct place_rows *const rows = record;

	return perms_of(rows->places[index].region);
}

static struct value
place_word(const void *record, size_t index)
{
	const struct place_rows *const rows = record;
	uint64_t word;

	return heap_read_word(rows->files, rows->addresses[index], &word, HEAP_CERTAIN) ?
		value_address(word) :
		value_unknown();
}

const struct column_def range_columns[] = {
	{ COL_START, DEFAULT, "the first address of the range",
		ADDRESS_VIA(range_row, region, start) },
	{ COL_END, DEFAULT, "the address after its last", ADDRESS_VIA(range_row, region, end) },
	{ COL_SIZE, DEFAULT, "its size in bytes", COMPUTED(range_size) },
	{ COL_PERMS, DEFAULT, "rwx, and p for private or s for shared where the source tells",
		COMPUTED(range_perms) },
	{ COL_FILE_OFFSET, DEFAULT, "where in its file it starts",
		VIA(range_row, region, file_offset) },
	{ COL_SAVED, DEFAULT, "how many of its bytes the source holds", COMPUTED(range_saved) },
	{ COL_OBJECT, DEFAULT, "the file's path, or a label such as [heap]",
		VIA(range_row, region, name) },
	{ COL_RSS, EXTRA, "its bytes in memory, from smaps or a pid", VIA(range_row, region, rss),
		.needs = HEAP_NEED_USAGE },
	{ COL_PSS, EXTRA, "this process's share of those", VIA(range_row, region, pss),
		.needs = HEAP_NEED_USAGE },
	{ COL_DIRTY, EXTRA, "those that have been written to", VIA(range_row, region, dirty),
		.needs = HEAP_NEED_USAGE },
	{ COL_SWAP, EXTRA, "its bytes in swap", VIA(range_row, region, swap),
		.needs = HEAP_NEED_USAGE },
	{},
};

const struct column_def place_columns[] = {
	{ COL_OBJECT, DEFAULT, "the file that the address belongs to, or a label",
		COMPUTED(place_object), .varies = PER_ITEM },
	{ COL_FILE_OFFSET, DEFAULT, "where in that file it is", COMPUTED(place_file_offset),
		.is_known = is_mapped, .varies = PER_ROW },
	{ COL_SYMBOL, DEFAULT, "the function or variable", OF_SYMBOL(symbol_name),
		.needs = NEED_SYMBOL },
	{ COL_WORD, EXTRA, "the machine word at the address", COMPUTED(place_word),
		.varies = PER_ROW },
	{ COL_PERMS, EXTRA, "the permissions of its range", COMPUTED(place_perms),
		.is_known = is_mapped, .varies = PER_ITEM },
	{ COL_OFFSET, EXTRA, "bytes from the start of the symbol", SYMBOL_OFFSET,
		.needs = NEED_SYMBOL },
	SYMBOL_COLUMNS(NEED_SYMBOL),
	{},
};
