#include "annotate.h"
#include "cli/symbol_columns.h"
#include "tsv/filter/filter.h"
#include "tsv/write/output.h"

static const struct column_def location_columns[] = {
	{ COL_SYMBOL, DEFAULT, 0, "the function or variable" },
	{ COL_OFFSET, DEFAULT, 0, "bytes from its start" },
	{ COL_OBJECT, EXTRA, 0, "its object file, or else its module" },
	LOCATION_EXTRA_COLUMNS,
	{},
};

static const struct column_def list_columns[] = {
	{ COL_START, DEFAULT, 0, "the symbol's address, as loaded" },
	{ COL_SIZE, DEFAULT, 0, "the bytes that it covers" },
	{ COL_SYMBOL, DEFAULT, 0, "its name" },
	{ COL_OBJECT, EXTRA, 0, "its object file, or else its module" },
	{ COL_RAW, EXTRA, 0, "its name as the map spells it" },
	{},
};

static const struct tool_option option_base = { 'b', "base", "BASE",
	"the load address of the next MAP; 0 for module offsets", OPTION_FOR_OPERAND };
static const struct tool_option option_key = { 'k', "key", "FIELD",
	"the field with the address (default addr, or the first with 0x)", 0 };
static const struct tool_option option_list = { 'l', "list", nullptr, "list the symbols instead",
	0 };
static const struct tool_option option_return = { 'R', "return", nullptr,
	"the addresses are return addresses", OPTION_LONG_ONLY };
static const struct tool_option option_text = { 'T', "text", nullptr,
	"annotate the addresses in free text instead", OPTION_LONG_ONLY };

static const struct command command = {
	.name = "mapsym",
	.summary = "Name addresses from linker maps, symbol lists and ELF files.",
	.operands = "MAP... [0xADDR...]",
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.example = "mapsym -b 0x7ff6a0000000 app.map 0x7ff6a0001234",
	.options = { &option_base, &option_append, &option_header, &option_key, &option_list,
		&option_mangled, &option_root, &option_return, &option_text, &option_compress },
	.row_types = { { .columns = location_columns },
		{ .letter = 'l', .columns = list_columns, .refused_options = "kRT" } },
};

struct answer {
	uint64_t address;
	struct sym_location location;
	struct sym_list *list; /* room for a column that is a list */
	struct sym_resolver *resolver;
	struct output *output;
};

static struct value
suffix_field(const void *record, enum column column)
{
	const struct answer *const answer = record;

	if (column == COL_ADDR)
		return value_address(answer->address);
	return location_field(&answer->location, answer->list, column);
}

static void
print_location(void *argument, const struct sym_location *location)
{
	struct answer *const answer = argument;

	answer->location = *location;
	output_row(answer->output, suffix_field, answer);
}

static void
set_cache_keys(struct filter_rows *rows, const struct sym_location locations[])
{
	for (size_t i = 0; i < rows->count; i++) {
		rows->cache_keys[i] = (struct cache_key){ sym_location_source_id(&locations[i]),
			sym_location_symbol_id(&locations[i]) };
		rows->series[0][i] = locations[i].offset;
		rows->series[1][i] = locations[i].line.line;
	}
}

static void
name_rows(struct filter *filter, struct answer *answer)
{
	struct sym_location locations[FILTER_ROWS];
	struct filter_rows *rows;

	while ((rows = filter_read(filter)) != nullptr) {
		sym_resolver_find(answer->resolver, rows->keys[0], rows->count, locations);
		set_cache_keys(rows, locations);
		for (size_t i; filter_next_miss(filter, &i);) {
			answer->location = locations[i];
			filter_append(filter, suffix_field, answer, nullptr);
		}
	}
	(void)filter_close(filter);
}

static void
annotate_text(struct annotator *annotator, struct answer *answer)
{
	struct sym_location locations[FILTER_ROWS];
	struct filter_rows *rows;

	for (struct text base; (rows = annotator_read(annotator, &base)) != nullptr;) {
		if (base.bytes != nullptr)
			sym_resolver_find_offset(
				answer->resolver, base, rows->keys[0][0], locations);
		else
			sym_resolver_find(answer->resolver, rows->keys[0], rows->count, locations);
		set_cache_keys(rows, locations);
		for (size_t i; annotator_next_miss(annotator, &i);) {
			answer->location = locations[i];
			annotator_append(annotator, suffix_field, answer);
		}
	}
	annotator_close(annotator);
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
	return has_hex_prefix(text_of(operand));
}

/* Returns how many of the operands are addresses. */
static size_t
load_maps(struct tool *tool, struct sym_resolver *resolver)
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
			(void)parse_operand(tool, "", operand);
			addresses++;
		} else if (!sym_resolver_add(
				   resolver, operand, base != nullptr ? &load_address : nullptr)) {
			tool_stop(tool);
		}
	}
	if (addresses == tool->operand_count)
		tool_fail(tool, "give a map as well as addresses");
	return addresses;
}

static void
name_operands(struct tool *tool, struct answer *answer, unsigned address_digits)
{
	layout_prepend(&tool->layout, COL_ADDR);
	answer->output = output_open(tool, address_digits);
	for (size_t i = 0; i < tool->operand_count; i++) {
		if (!is_address(tool->operands[i]))
			continue;
		answer->address = parse_operand(tool, "", tool->operands[i]);
		sym_resolver_find(answer->resolver, &answer->address, 1, &answer->location);
		output_row(answer->output, suffix_field, answer);
	}
	output_close(answer->output);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const struct sym_options options = {
		.flags = tool->layout.needs | (tool_has(tool, 'm') ? SYM_MANGLED : 0),
		.root = tool_option(tool, 'r'),
	};
	const unsigned flags = (tool_has(tool, 'R') ? SYM_RESOLVER_RETURNS : 0) |
		(tool_has(tool, 'T') ? SYM_RESOLVER_OFFSETS : 0);
	struct sym_list list = {};
	struct answer answer = { .list = &list,
		.resolver = sym_resolver_open(&options, flags, &tool->report) };
	const bool has_addresses = load_maps(tool, answer.resolver) > 0;
	const unsigned address_digits = sym_resolver_address_digits(answer.resolver);
	const struct filter_plan plan = {
		.keys = { { .column = COL_ADDR, .kind = VALUE_ADDRESS } },
		.series = { COL_OFFSET, COL_LINE },
		.address_digits = address_digits,
		.has_few_keys = true,
	};

	if (has_addresses && (tool_has(tool, 'l') || tool_has(tool, 'T') || tool_has(tool, 'k')))
		tool_fail(tool, "addresses cannot be operands with --list, --text or --key");
	if (has_addresses) {
		name_operands(tool, &answer, address_digits);
	} else if (tool_has(tool, 'l')) {
		answer.output = output_open(tool, address_digits);
		sym_resolver_list(answer.resolver, print_location, &answer);
		output_close(answer.output);
	} else if (tool_has(tool, 'T')) {
		annotate_text(annotator_open(tool, &plan), &answer);
	} else {
		name_rows(filter_open(tool, &plan), &answer);
	}
	sym_list_free(&list);
	sym_resolver_close(answer.resolver);
	return tool_finish(tool);
}
