#include "cli/rows.h"
#include "sym/image/runs.h"

static struct value
text_or_none(struct text text)
{
	return text.bytes != nullptr && text.length == 0 ? value_none() : value_text(text);
}

static struct value
run_archive(const void *record, size_t)
{
	return text_or_none(((const struct sym_run *)record)->archive);
}

static struct value
run_object(const void *record, size_t)
{
	return text_or_none(((const struct sym_run *)record)->object);
}

static struct value
run_file(const void *record, size_t)
{
	return text_or_none(((const struct sym_run *)record)->file);
}

static const struct column_def columns[] = {
	{ COL_START, DEFAULT, "the address of the run", ADDRESS_OR_MARK(sym_run, start) },
	{ COL_SIZE, DEFAULT, "its bytes", MEMBER(sym_run, size) },
	{ COL_FLASH, DEFAULT, "those that are stored in the image", MEMBER(sym_run, flash) },
	{ COL_RAM, DEFAULT, "those that take up RAM", MEMBER(sym_run, ram) },
	{ COL_SECTION, DEFAULT, "its section", MEMBER(sym_run, section) },
	{ COL_OBJECT, DEFAULT, "its object file", COMPUTED(run_object) },
	{ COL_SYMBOL, DEFAULT, "its function or variable, or a label such as [padding]",
		MEMBER(sym_run, symbol) },
	{ COL_ARCHIVE, EXTRA, "the library that holds the object file", COMPUTED(run_archive) },
	{ COL_REGION, EXTRA, "its memory region", MEMBER(sym_run, region) },
	{ COL_LOAD_ADDR, EXTRA, "where it is stored", ADDRESS_OR_MARK(sym_run, load_address) },
	{ COL_FILE, EXTRA, "its source file", COMPUTED(run_file),
		.needs = SYM_LINES | SYM_INLINES },
	{ COL_RAW, EXTRA, "the symbol as the file spells it", MEMBER(sym_run, raw_name) },
	{},
};

static const struct command command = {
	.name = "mapsize",
	.summary = "Print every byte of a program's image, from its linker map or ELF file.",
	.operands = "[FILE]",
	.most_operands = 1,
	.example = "mapsize -H firmware.map | tally -k object -w flash,ram -n 10 -P",
	.options = { &option_columns, &option_header, &option_mangled, &option_root,
		&option_compress },
	.row_types = { { .columns = columns } },
};

static void
print_run(void *output, const struct sym_run *run)
{
	output_row(output, run);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const path = tool->operand_count > 0 ? tool->operands[0] : "-";
	const struct sym_options options = {
		.flags = tool->layout.needs | (tool_has(tool, &option_mangled) ? SYM_MANGLED : 0),
		.root = tool_option(tool, &option_root),
	};

	if (strcmp(path, "-") == 0)
		tool_refuse_terminal(tool);

	struct sym_table *const table = tool_require(
		tool, sym_open_image(path, &options, &tool->report));
	struct output *const output = tool_output(tool, sym_facts(table)->address_digits);

	sym_visit_runs(table, print_run, output);
	output_close(output);
	sym_close(table);
	return tool_finish(tool);
}
