#include <inttypes.h>

#include "columns.h"
#include "tsv/filter/filter.h"

static const struct column_def no_columns[] = { {} };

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
	.row_types = { { .columns = range_columns },
		{ .letter = 'k', .columns = place_columns, .refused_options = "a" },
		{ .letter = 'x', .columns = no_columns, .refused_options = "afHk" } },
};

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

/* In the bits that sym_location_symbol_id leaves free. */
constexpr uint64_t HAS_WORD = UINT64_C(1) << 38;
constexpr int PLACE_SHIFT = 39;

/*
 * Rows with the same region and symbol differ only in the series, and in whether they have a word.
 */
static void
ask(struct filter_rows *rows, const struct heap_space *space, const struct heap_place places[],
	const struct sym_location locations[])
{
	for (size_t i = 0; i < rows->count; i++) {
		const struct sym_region *const region = places[i].region;
		uint64_t place = 0;

		if (region != nullptr) {
			place = 2 * (uint64_t)(region + 1 - space->regions) +
				(places[i].module != nullptr);
			rows->series[0][i] = region_file_offset(region, rows->keys[0][i]);
		}
		rows->series[1][i] = locations[i].offset;
		rows->series[2][i] = locations[i].line.line;
		rows->cache_keys[i] = (struct cache_key){ sym_location_source_id(&locations[i]),
			sym_location_symbol_id(&locations[i]) | place << PLACE_SHIFT };
	}
}

static void
read_words(struct filter_rows *rows, struct heap_files *files)
{
	for (size_t i = 0; i < rows->count; i++)
		if (heap_read_word(files, rows->keys[0][i], &rows->series[3][i], HEAP_CERTAIN))
			rows->cache_keys[i].item |= HAS_WORD;
}

/* Returns how many rows there were. */
static uint64_t
name_rows(struct tool *tool, const struct heap_space *space, struct heap_files *files)
{
	const struct filter_plan plan = {
		.keys = { { .column = COL_ADDR, .kind = VALUE_ADDRESS } },
		.series = { COL_FILE_OFFSET, COL_OFFSET, COL_LINE, COL_WORD },
		.address_digits = space->address_digits,
		.has_few_keys = true,
	};
	struct filter *const filter = filter_open(tool, &plan);
	struct heap_place places[FILTER_ROWS];
	struct sym_location locations[FILTER_ROWS] = {};
	const bool has_locations = needs_symbols(&tool->layout);
	struct sym_list list = {};
	struct filter_rows *rows;

	while ((rows = filter_read(filter)) != nullptr) {
		heap_locate(files, rows->keys[0], rows->count, places,
			has_locations ? locations : nullptr);
		ask(rows, space, places, locations);
		if (layout_has(&tool->layout, COL_WORD))
			read_words(rows, files);
		for (size_t i; filter_next_miss(filter, &i);)
			filter_append(filter, place_field,
				&(struct answer){ space, rows->keys[0][i], places[i], locations[i],
					rows->cache_keys[i].item & HAS_WORD, &list },
				heap_place_blame(files, &places[i],
					has_locations ? &locations[i] : nullptr));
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
