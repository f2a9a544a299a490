#include <inttypes.h>

#include "cli/rows.h"
#include "columns.h"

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
		{ .option = &option_key,
			.columns = place_columns,
			.conflicts = { &option_addresses } },
		{ .option = &option_extract,
			.columns = no_columns,
			.conflicts = { &option_addresses, &option_columns, &option_header,
				&option_key } } },
};

static void
print_ranges(struct tool *tool, struct heap_space *space)
{
	if (space->source == HEAP_GCJ_DUMP && space->regions.count == 0 && !space->is_damaged)
		tool_fail(tool, "%s: has no address map; heapobj --blocks reads its block map",
			space->name);

	struct output *const output = tool_output(tool, space->address_digits);
	const struct range wanted = tool->selection.address;

	for (size_t i = 0; i < space->regions.count; i++) {
		const struct sym_region *const region = &space->regions.at[i];

		if (max_u64(region->start, wanted.from) < min_u64(region->end, wanted.to))
			output_row(output, &(struct range_row){ space, region });
	}
	output_close(output);
}

static void
look_up(void *record, struct filter_rows *rows)
{
	struct place_rows *const found = record;

	found->addresses = rows->keys[0];
	heap_locate(found->files, rows->keys[0], rows->count, found->needs_symbols, found->places,
		found->locations);
	symbol_set_cache_keys(rows->cache_keys, found->locations, rows->count);
}

static uint64_t *
unresolved_count(void *record, const struct filter_rows *, size_t index)
{
	const struct place_rows *const found = record;

	return heap_unresolved_count(found->files, &found->places[index],
		found->needs_symbols ? &found->locations[index] : nullptr);
}

static struct filter_total
name_rows(struct tool *tool, const struct heap_space *space, struct heap_files *files)
{
	struct sym_list list = {};
	struct place_rows found = { .symbols = { found.locations, &list },
		.files = files,
		.needs_symbols = tool->layout.needs & NEED_SYMBOL };
	const struct filter_plan plan = {
		.keys = { { .column = COL_ADDR, .kind = VALUE_ADDRESS } },
		.key_field = tool_option(tool, &option_key),
		.record = &found,
		.look_up = look_up,
		.on_miss = unresolved_count,
		.has_few_keys = true,
	};
	const struct filter_total total = tool_filter(tool, &plan, space->address_digits);

	sym_list_free(&list);
	return total;
}

static struct range
parse_extract(struct tool *tool)
{
	const char *const argument = tool_option(tool, &option_extract);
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
	const bool is_filter = tool_has(tool, &option_key);
	const struct sym_options options = {
		.flags = (is_filter ? tool->layout.needs & ~NEED_SYMBOL : 0) |
			(tool_has(tool, &option_mangled) ? SYM_MANGLED : 0),
		.root = tool_option(tool, &option_root),
	};
	struct filter_total total = { 0, "row" };

	if (is_filter && strcmp(source, "-") == 0)
		tool_fail(tool,
			"--key reads rows from standard input, so give the source's path or pid");
	if (strcmp(source, "-") == 0)
		tool_refuse_terminal(tool);

	struct heap_space *const space = tool_require(
		tool, heap_space_open(source, is_filter ? 0 : tool->layout.needs, &tool->report));
	struct heap_files *const files = heap_files_open(space, &options);

	if (is_filter)
		total = name_rows(tool, space, files);
	else if (tool_has(tool, &option_extract))
		copy_bytes(tool, space, files);
	else
		print_ranges(tool, space);
	heap_files_close(files, total.weight, total.unit, HEAP_SYMBOLS);
	heap_space_close(space);
	return tool_finish(tool);
}
