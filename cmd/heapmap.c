#include <inttypes.h>

#include "heap/files.h"
#include "rows/filter.h"
#include "rows/output.h"
#include "spot.h"

static const struct column_offer range_columns[] = {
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
	{ 0 },
};

static const struct column_offer place_columns[] = {
	{ COL_OBJECT, DEFAULT, 0, "the file that the address belongs to, or a label" },
	{ COL_FILE_OFFSET, DEFAULT, 0, "where in that file it is" },
	{ COL_SYMBOL, DEFAULT, 0, "the function or variable" },
	{ COL_WORD, EXTRA, 0, "the machine word at the address" },
	{ COL_PERMS, EXTRA, 0, "the permissions of its range" },
	{ COL_OFFSET, EXTRA, 0, "bytes from the start of the symbol" },
	SPOT_EXTRA_COLUMNS,
	{ 0 },
};

static const struct column_offer no_columns[] = { { 0 } };

static const struct tool_option option_key = { 'k', "key", "FIELD",
	"read rows instead, and append what is at the address in this field", 0 };
static const struct tool_option option_extract = { 'x', "extract", "ADDR:LENGTH",
	"copy these bytes out instead", 0 };

static const struct command command = {
	.name = "heapmap",
	.summary = "Print what is mapped in a core, a process, a saved map or a libgcj dump.",
	.operands = "[SOURCE]",
	.most_operands = 1,
	.example = "heapmap -H -f +rss smaps | tally -k object -w rss -n 10 -P",
	.options = { &option_addresses, &option_columns, &option_header, &option_key,
		&option_mangled, &option_root, &option_extract, &option_compress },
	.shapes = { { .offers = range_columns },
		{ .letter = 'k', .offers = place_columns, .refused_options = "a" },
		{ .letter = 'x', .offers = no_columns, .refused_options = "afHk" } },
};

/* In the bits that sym_spot_symbol_id leaves free. */
#define HAS_WORD (UINT64_C(1) << 38)
enum { PLACE_SHIFT = 39 };

struct answer {
	const struct heap_space *space;
	uint64_t address;
	struct heap_place place;
	struct sym_spot spot;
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
		return value_string(region->perms[0] != '\0' ? region->perms : NULL);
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

static struct value
place_field(const void *record, enum column column)
{
	const struct answer *const answer = record;

	if (column == COL_WORD)
		return answer->has_word ? value_address(0) : value_unknown();
	if (column == COL_OBJECT || column == COL_FILE_OFFSET || column == COL_PERMS)
		return answer->place.region != NULL ? range_field(answer, column) : value_unknown();
	return spot_field(&answer->spot, answer->list, column);
}

static void
print_ranges(struct tool *tool, struct heap_space *space)
{
	if (space->source == HEAP_GCJ_DUMP && space->region_count == 0 && !space->is_damaged)
		tool_fail(tool, "%s: has no address map; heapobj --blocks reads its block map",
			space->name);

	struct output *const output = output_open(tool, space->address_digits);
	const struct range wanted = tool->selection.address;

	for (size_t i = 0; i < space->region_count; i++) {
		const struct sym_region *const region = &space->regions[i];

		if (max_u64(region->start, wanted.from) < min_u64(region->end, wanted.to))
			output_row(output, range_field,
				&(struct answer){
					space, .address = region->start, .place.region = region });
	}
	output_close(output);
}

/*
 * Rows with the same region and symbol differ only in the series, and in whether they have a word.
 */
static void
ask(struct filter_rows *rows, const struct heap_space *space, const struct heap_place places[],
	const struct sym_spot spots[])
{
	for (size_t i = 0; i < rows->count; i++) {
		const struct sym_region *const region = places[i].region;
		uint64_t place = 0;

		if (region != NULL) {
			place = 2 * (uint64_t)(region + 1 - space->regions) +
				(places[i].module != NULL);
			rows->series[0][i] = region_file_offset(region, rows->keys[0][i]);
		}
		rows->series[1][i] = spots[i].offset;
		rows->series[2][i] = spots[i].line.line;
		rows->questions[i] = (struct memo_key){ sym_spot_source_id(&spots[i]),
			sym_spot_symbol_id(&spots[i]) | place << PLACE_SHIFT };
	}
}

static void
read_words(struct filter_rows *rows, struct heap_files *files)
{
	for (size_t i = 0; i < rows->count; i++)
		if (heap_read_word(files, rows->keys[0][i], &rows->series[3][i], HEAP_CERTAIN))
			rows->questions[i].item |= HAS_WORD;
}

/* Returns how many rows there were. */
static uint64_t
name_rows(struct tool *tool, const struct heap_space *space, struct heap_files *files)
{
	const struct filter_plan plan = {
		.keys = { { .column = COL_ADDR, .kind = VALUE_ADDRESS } },
		.series = { COL_FILE_OFFSET, COL_OFFSET, COL_LINE, COL_WORD },
		.address_digits = space->address_digits,
		.has_few_questions = true,
	};
	struct filter *const filter = filter_open(tool, &plan);
	struct heap_place places[FILTER_ROWS];
	struct sym_spot spots[FILTER_ROWS];
	struct sym_list list = { 0 };
	struct filter_rows *rows;

	while ((rows = filter_read(filter)) != NULL) {
		heap_locate(files, rows->keys[0], rows->count, places, spots);
		ask(rows, space, places, spots);
		if (layout_has(&tool->layout, COL_WORD))
			read_words(rows, files);
		for (size_t i; filter_next_question(filter, &i);)
			filter_answer(filter, place_field,
				&(struct answer){ space, rows->keys[0][i], places[i], spots[i],
					rows->questions[i].item & HAS_WORD, &list },
				heap_place_blame(files, &places[i]));
	}
	sym_list_free(&list);
	return filter_close(filter);
}

static struct range
parse_extract(struct tool *tool)
{
	const char *const argument = tool_option(tool, 'x');
	struct text length = text_of(argument);
	struct text start;
	uint64_t address;
	uint64_t size;

	if (!text_split(&length, ':', &start) || !parse_address(start, &address) ||
		!(has_hex_prefix(length) ? parse_address(length, &size) :
					   parse_decimal(length, &size)) ||
		address + size < address)
		tool_fail(tool, "-x %s: give an address in hex, a colon and a length in bytes",
			argument);
	return (struct range){ address, address + size };
}

static void
copy_bytes(struct tool *tool, struct heap_space *space, struct heap_files *files)
{
	struct buffer *const buffer = &tool->sink.buffer;

	for (struct range left = parse_extract(tool); left.from < left.to; sink_poll(&tool->sink)) {
		const size_t size = (size_t)min_u64(left.to - left.from, SINK_WRITE_SIZE);
		const size_t got = heap_read(
			files, left.from, buffer_reserve(buffer, size), size, HEAP_CERTAIN);

		buffer->length += got;
		left.from += got;
		if (got < size) {
			heap_space_damage(space, "the byte at %#" PRIx64 " is missing: %s",
				left.from, heap_why_missing(files, left.from));
			return;
		}
	}
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const source = tool->operand_count > 0 ? tool->operands[0] : "-";
	const bool is_filter = tool_has(tool, 'k');
	const struct sym_options options = {
		.flags = (is_filter ? tool->layout.needs : 0) |
			(tool_has(tool, 'm') ? SYM_MANGLED : 0),
		.root = tool_option(tool, 'r'),
	};
	uint64_t rows = 0;

	if (is_filter && strcmp(source, "-") == 0)
		tool_fail(tool,
			"--key reads rows from standard input, so give the source's path or pid");
	if (strcmp(source, "-") == 0)
		tool_refuse_terminal(tool);

	struct heap_space *const space = tool_require(
		tool, heap_space_open(source, is_filter ? 0 : tool->layout.needs, &tool->report));
	struct heap_files *const files = heap_files_open(space, &options);

	if (is_filter)
		rows = name_rows(tool, space, files);
	else if (tool_has(tool, 'x'))
		copy_bytes(tool, space, files);
	else
		print_ranges(tool, space);
	heap_files_close(files, rows, HEAP_SYMBOLS);
	heap_space_close(space);
	return tool_finish(tool);
}
