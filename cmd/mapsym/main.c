#include <unistd.h>

#include "annotate.h"
#include "cli/rows.h"
#include "cli/symbol_columns.h"
#include "frames.h"
#include "sym/given_files.h"

struct named_rows {
	struct symbol_rows symbols;
	struct sym_location locations[FILTER_ROWS];
	struct sym_given_files *files;
	struct sym_reference references[FILTER_ROWS]; /* under --text */
	uint64_t operand;
	bool has_address;
	struct tool *tool;
};

static bool
has_address(const void *record, size_t)
{
	return ((const struct named_rows *)record)->has_address;
}

static const struct column_def operand_column = { COL_ADDR, ADDRESS(named_rows, operand),
	.is_known = has_address };

static const struct column_def location_columns[] = {
	{ COL_SYMBOL, DEFAULT, "the function or variable", OF_SYMBOL(symbol_name) },
	{ COL_OFFSET, DEFAULT, "bytes from its start", SYMBOL_OFFSET },
	{ COL_OBJECT, EXTRA, "its object file, or else its module", COMPUTED(symbol_object),
		.is_known = symbol_is_found, .varies = PER_ITEM },
	SYMBOL_COLUMNS(0),
	{},
};

static const struct column_def list_columns[] = {
	{ COL_START, DEFAULT, "the symbol's address, as loaded", OF_SYMBOL(symbol_start) },
	{ COL_SIZE, DEFAULT, "the bytes that it covers", OF_SYMBOL(symbol_size) },
	{ COL_SYMBOL, DEFAULT, "its name", OF_SYMBOL(symbol_name) },
	{ COL_OBJECT, EXTRA, "its object file, or else its module", COMPUTED(symbol_object),
		.is_known = symbol_is_found, .varies = PER_ITEM },
	{ COL_RAW, EXTRA, "its name as the map spells it", OF_SYMBOL(symbol_raw_name) },
	{},
};

static const struct tool_option option_base = { 'b', "base", "BASE",
	"the load address of the next MAP; 0 for module offsets", OPTION_FOR_OPERAND };
static const struct tool_option option_key = { 'k', "key", "FIELD",
	"the field with the address (default addr, or the first with 0x)", 0 };
static const struct tool_option option_list = { 'l', "list", nullptr, "list the symbols instead",
	0 };
static const struct tool_option option_return = { LONG_ONLY, "return", nullptr,
	"the addresses are return addresses", 0 };
static const struct tool_option option_text = { LONG_ONLY, "text", nullptr,
	"annotate the addresses in free text instead", 0 };

static const struct command command = {
	.name = "mapsym",
	.summary = "Name addresses from linker maps, symbol lists and ELF files.",
	.operands = "MAP... [0xADDR...]",

	.most_operands = SIZE_MAX,
	.example = "mapsym -b 0x7ff6a0000000 app.map 0x7ff6a0001234",
	.options = { &option_base, &option_append, &option_header, &option_key, &option_list,
		&option_mangled, &option_root, &option_return, &option_text, &option_compress },
	.row_types = { { .columns = location_columns },
		{ .option = &option_list,
			.columns = list_columns,
			.conflicts = { &option_key, &option_return, &option_text } } },
};

static void
print_location(void *output, const struct sym_location *location)
{
	output_row(output, &(struct symbol_rows){ .locations = location });
}

static void
look_up(void *record, struct filter_rows *rows)
{
	struct named_rows *const named = record;

	/* Other people's tables may have a column insns too, but not bb beside it. */
	if (symbol_needs_source(named->tool) && !tool_has(named->tool, &option_key) &&
		header_is_of_blocks(rows->header) &&
		header_find_column(rows->header, COL_BB) != FIELD_ABSENT)
		symbol_refuse_blocks(named->tool);
	sym_given_locate(named->files, rows->keys[0], rows->count, named->locations);
	symbol_set_cache_keys(rows->cache_keys, named->locations, rows->count);
}

static bool
is_plain(const struct sym_reference *reference)
{
	return reference->kind == SYM_ADDRESS && reference->module.length == 0 &&
		!reference->is_exact;
}

/* Runs of plain addresses are looked up together. */
static void
look_up_references(void *record, struct filter_rows *rows)
{
	struct named_rows *const named = record;

	for (size_t first = 0, end = 0; first < rows->count; first = ++end) {
		while (end < rows->count && is_plain(&named->references[end]))
			end++;
		if (end > first)
			sym_given_locate(named->files, rows->keys[0] + first, end - first,
				named->locations + first);
		if (end < rows->count)
			named->locations[end] = sym_given_resolve(
				named->files, &named->references[end]);
	}
	symbol_set_cache_keys(rows->cache_keys, named->locations, rows->count);
}

/* Read a key such as "main+0x1c". One that is in no map is unknown, as an address would be. */
static bool
parse_offset_key(void *record, struct text text, uint64_t *address)
{
	const struct named_rows *const named = record;
	struct sym_reference reference;

	if (!parse_offset(text, &reference))
		return false;

	/* In a field of its own, a name may hold anything, as Go's "main.(*T).Run" does. */
	struct sym_reference whole = reference;

	whole.base = (struct text){ text.bytes,
		text.length - text_after_last(text, '+').length - 1 };
	if ((text_equal(whole.base, reference.base) ||
		    !sym_given_address_of(named->files, &whole, address)) &&
		!sym_given_address_of(named->files, &reference, address))
		*address = NUMBER_UNKNOWN;
	return true;
}

static uint64_t
parse_operand(struct tool *tool, const char *what, const char *text)
{
	uint64_t address;

	if (!parse_address(text_of(text), &address))
		tool_fail(tool, "%s%s: not an address in hex", what, text);
	return address;
}

static bool
is_address(const char *operand)
{
	return has_hex_prefix(text_of(operand)) ||
		(parse_offset(text_of(operand), &(struct sym_reference){}) &&
			access(operand, F_OK) != 0);
}

/* Returns how many of the operands are addresses. */
static size_t
load_maps(struct tool *tool, struct sym_given_files *files)
{
	size_t addresses = 0;

	for (size_t i = 0; i < tool->operand_count; i++) {
		const char *const operand = tool->operands[i];
		const char *const base = tool->operand_options[i];
		const uint64_t load_address = base != nullptr ? parse_operand(tool, "-b ", base) :
								0;

		if (is_address(operand)) {
			if (base != nullptr)
				tool_fail(tool, "-b %s must come before its map", base);
			if (has_hex_prefix(text_of(operand)))
				(void)parse_operand(tool, "", operand);
			addresses++;
		} else if (!sym_given_add(
				   files, operand, base != nullptr ? &load_address : nullptr)) {
			tool_stop(tool);
		}
	}
	if (addresses == tool->operand_count && addresses > 0)
		tool_fail(tool, "give a map as well as addresses");
	return addresses;
}

static void
name_operands(struct tool *tool, struct named_rows *named, unsigned address_digits)
{
	layout_prepend(&tool->layout, &operand_column);

	struct output *const output = tool_output(tool, address_digits);

	for (size_t i = 0; i < tool->operand_count; i++) {
		if (!is_address(tool->operands[i]))
			continue;
		named->has_address = true;
		if (parse_offset_key(named, text_of(tool->operands[i]), &named->operand))
			named->has_address = named->operand != NUMBER_UNKNOWN;
		else
			named->operand = parse_operand(tool, "", tool->operands[i]);
		sym_given_locate(named->files, &named->operand, 1, named->locations);
		output_row(output, named);
	}
	output_close(output);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const struct sym_options options = {
		.flags = tool->layout.needs | (tool_has(tool, &option_mangled) ? SYM_MANGLED : 0) |
			(tool_has(tool, &option_return) ? SYM_RETURNS : 0),
		.root = tool_option(tool, &option_root),
	};
	struct sym_list list = {};
	struct named_rows named = { .symbols = { named.locations, &list },
		.tool = tool,
		.files = sym_given_open(&options, tool_has(tool, &option_text), &tool->report) };
	const bool has_addresses = load_maps(tool, named.files) > 0;
	const unsigned address_digits = sym_given_address_digits(named.files);
	const struct filter_plan plan = {

		.keys = { { .column = COL_ADDR,
			.kind = VALUE_ADDRESS,
			.parse_other = parse_offset_key,
			.argument = &named } },
		.key_field = tool_option(tool, &option_key),
		.record = &named,
		.look_up = tool_has(tool, &option_text) ? look_up_references : look_up,
		.has_few_keys = !(options.flags & SYM_INLINES),
	};

	if (tool->operand_count == 0 && !tool_has(tool, &option_text))
		tool_stop_with_usage(tool);
	if (has_addresses &&
		(tool_has(tool, &option_list) || tool_has(tool, &option_text) ||
			tool_has(tool, &option_key)))
		tool_fail(tool, "addresses cannot be operands with --list, --text or --key");
	if (has_addresses) {
		name_operands(tool, &named, address_digits);
	} else if (tool_has(tool, &option_list)) {
		struct output *const output = tool_output(tool, address_digits);

		sym_given_list(named.files, print_location, output);
		output_close(output);
	} else if (tool_has(tool, &option_text)) {
		const struct row_format format = tool_row_format(tool, address_digits);

		tool_refuse_terminal(tool);
		annotate(&plan, &format, named.references, &tool->report);
	} else {
		(void)tool_filter(tool, &plan, address_digits);
	}
	sym_list_free(&list);
	sym_given_close(named.files);
	return tool_finish(tool);
}
