/*
 * The maps of wasm-ld. After ADDRESS OFFSET SIZE and one space, a further indent of 0, 8 or 16
 * tells a section or data segment, an input or a symbol.
 *
 * Code has no address, and is known by its offset in the module, as in a stack trace. Data is known
 * by its address in memory. Where the two meet, the number is taken for code.
 */
#include "sym/formats/scan.h"
#include "sym/formats/sections.h"
#include "sym/formats/storage.h"

struct reader {
	struct sym_table *table;
	struct range code;
	bool is_counted; /* the last section is part of the image */
	bool is_code;
	uint32_t object;
	bool has_function;
	uint64_t code_shift; /* from the offsets that are listed to the true ones */
};

static bool
recognises(struct text content)
{
	struct scan scan = scan_text(content);

	return scan_next(&scan) && take_words(&scan.line, "Addr Off Size Out In Symbol");
}

static bool
meets_code(const struct reader *reader, struct range range)
{
	return range.from < reader->code.to && reader->code.from < range.to;
}

static void
begin_section(struct reader *reader, struct text name, struct range range, bool is_in_memory)
{
	reader->is_code = !is_in_memory && text_is(name, "CODE");
	if (reader->is_code)
		reader->code = range;
	/* DATA is counted by its segments. Custom sections hold names and debug information. */
	reader->is_counted = is_in_memory ||
		(!text_is(name, "DATA") && !text_starts(name, "CUSTOM("));
	if (!reader->is_counted)
		return;

	struct sym_section *const section = sym_add_section(reader->table,
		(struct sym_section){ .range = range,
			.load_address = is_in_memory ? NUMBER_UNKNOWN : range.from,
			.name = name,
			.region = text_of(is_in_memory ? "memory" : "module"),
			.is_apart = !reader->is_code });
	const enum storage data = storage_of(name) == STORAGE_ZEROS ? STORAGE_ZEROS :
								      STORAGE_VARIABLE;

	storage_apply(section, is_in_memory ? data : STORAGE_CONSTANT);
}

/*
 * A section starts with its id and its length in LEB128, and the code goes on with a count.
 * wasm-ld leaves those first two out of the offsets of functions.
 */
static void
begin_code(struct reader *reader, uint64_t first_offset)
{
	constexpr int LEB_BITS = 7;
	const struct range code = reader->code;
	uint64_t header = 2;

	while (header < 6 && (code.to - code.from - header) >> (LEB_BITS * (header - 1)) != 0)
		header++;
	reader->has_function = true;
	reader->code_shift = first_offset - code.from <= header ? header : 0;
	sym_add_input(reader->table,
		(struct sym_input){ .range = { code.from, first_offset + reader->code_shift },
			.object = text_of("") });
}

static void
begin_input(struct reader *reader, struct text text, struct range range)
{
	struct text file;
	struct text name;

	if (!reader->is_counted || !split_input_name(text, &file, &name))
		return;

	struct sym_input input = section_input(range, name, file);

	if (reader->is_code)
		input.owner = name;
	sym_add_input(reader->table, input);
	reader->object = sym_add_object(reader->table, file);
	if (!reader->is_code)
		return;

	/* The functions that the linker makes have no symbol under them. */
	struct sym_entry *const entry = sym_add(
		reader->table, range.from, range.to, SYM_SIZED, name);

	entry->object = reader->object;
	entry->is_code = entry->is_last_resort = true;
}

static void
add_symbol(const struct reader *reader, struct text name, struct range range)
{
	if (!reader->is_counted || range.from == range.to || text_starts(name, ".L") ||
		(!reader->is_code && meets_code(reader, range)))
		return;

	struct sym_entry *const entry = sym_add(
		reader->table, range.from, range.to, SYM_SIZED, name);

	entry->object = reader->object;
	entry->is_code = reader->is_code;
}

static bool
read_line(struct reader *reader, struct text rest)
{
	const bool is_in_memory = !take_words(&rest, "-");
	uint64_t address = 0;
	uint64_t offset;
	uint64_t size;

	if ((is_in_memory && !take_hex(&rest, &address)) || !take_hex(&rest, &offset) ||
		!take_hex(&rest, &size))
		return false;

	const size_t indent = indent_of(rest);
	const struct text text = text_after(rest, indent);
	const bool is_function = reader->is_code && indent > LLD_INPUT_INDENT;

	if (is_function && !reader->has_function)
		begin_code(reader, offset);

	const uint64_t start = is_in_memory ? address :
					      offset + (is_function ? reader->code_shift : 0);
	const struct range range = { start, sym_end_of(start, size) };

	if (indent > LLD_SYMBOL_INDENT)
		add_symbol(reader, text, range);
	else if (indent > LLD_INPUT_INDENT)
		begin_input(reader, text, range);
	else
		begin_section(reader, text, range, is_in_memory);
	return true;
}

static bool
read_wasm(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table };
	const struct sym_image *const image = &table->image;

	table->facts.address_digits = 8;
	(void)scan_next(&scan);
	while (scan_next(&scan))
		if (!read_line(&reader, scan.line))
			scan_reject(&scan);

	/* No line ends the map, but a whole one fills its last section. */
	const bool is_unfilled = reader.is_counted &&
		(image->inputs.count == 0 ||
			image->inputs.at[image->inputs.count - 1].range.to !=
				image->sections.at[image->sections.count - 1].range.to);

	scan_finish(&scan, reader.code.to == 0 || is_unfilled);
	return true;
}

const struct sym_format sym_format_wasm = { recognises, read_wasm };
