/*
 * The maps of ld.lld -Map, lld-link /lldmap and mold. After the numbers VMA [LMA] SIZE ALIGN and
 * one space, a further indent of 0, 8 or 16 tells an output section, an input section or a symbol.
 */
#include "sym/formats/scan.h"
#include "sym/formats/sections.h"
#include "sym/formats/storage.h"

enum linker {
	NO_LINKER,
	LD_LLD,   /* it alone has LMA */
	LLD_LINK, /* addresses are relative to the image */
	MOLD,     /* sizes are decimal, and 0 for symbols */
};

struct reader {
	struct sym_table *table;
	enum linker linker;

	struct output_sections sections;
	uint64_t output_end;
	struct range input;
	uint32_t object;
	bool is_code;
	bool is_thumb;
};

static enum linker
linker_of(struct text heading)
{
	if (take_words(&heading, "VMA LMA Size Align Out In Symbol"))
		return LD_LLD;
	if (take_words(&heading, "VMA Size Align Out In Symbol"))
		return MOLD;
	return take_words(&heading, "Address Size Align Out In Symbol") ? LLD_LINK : NO_LINKER;
}

static bool
recognises(struct text content)
{
	struct scan scan = scan_text(content);

	return scan_next(&scan) && linker_of(scan.line) != NO_LINKER;
}

static void
begin_output(struct reader *reader, struct text name, struct range range, uint64_t load_address)
{
	reader->input = (struct range){};
	reader->output_end = range.to;
	sections_begin(&reader->sections, reader->table, name, range, load_address);
}

static void
begin_input(struct reader *reader, struct text text, struct range range)
{
	struct text file;
	struct text name;

	if (!split_input_name(text, &file, &name)) {
		/* Data of the script, such as LONG(0). An assignment's bytes are only reserved. */
		if (!is_assignment(text))
			sections_add_input(
				&reader->sections, reader->table, range, text, text_of(""));
		return;
	}
	sections_add_input(&reader->sections, reader->table, range, name, file);
	if (!reader->sections.is_loaded)
		return;
	reader->input = range;
	reader->object = sym_add_object(reader->table, file);
	reader->is_code = section_is_code(name);
	reader->is_thumb = false;
}

static void
add_symbol(struct reader *reader, struct text name, uint64_t start, uint64_t size)
{
	/* Thumb functions are listed odd. A mapping symbol before each tells them from odd data. */
	if (sym_is_mapping_name(name)) {
		reader->is_thumb = name.bytes[1] == 't';
		reader->table->facts.has_thumb |= reader->is_thumb;
		return;
	}
	if (reader->is_thumb)
		start &= ~UINT64_C(1);
	if (!range_holds(reader->input, start) || text_starts(name, ".L"))
		return;

	const uint64_t end = size > 0 ? sym_end_of(start, size) : reader->input.to;
	struct sym_entry *const entry = sym_add(
		reader->table, start, end, size > 0 ? SYM_SIZED : SYM_LABEL, name);

	entry->object = reader->object;
	entry->is_code = reader->is_code || reader->is_thumb;
}

static bool
read_line(struct reader *reader, struct text rest)
{
	uint64_t start;
	uint64_t size;
	uint64_t load_address;
	uint64_t unused;

	if (!take_hex(&rest, &start))
		return false;
	load_address = start;
	if ((reader->linker == LD_LLD && !take_hex(&rest, &load_address)) ||
		!(reader->linker == MOLD ? take_decimal : take_hex)(&rest, &size) ||
		!take_decimal(&rest, &unused))
		return false;

	const struct range range = { start, sym_end_of(start, size) };
	const size_t indent = indent_of(rest);
	const struct text text = text_after(rest, indent);

	if (indent > LLD_SYMBOL_INDENT)
		add_symbol(reader, text, start, size);
	else if (indent > LLD_INPUT_INDENT)
		begin_input(reader, text, range);
	else if (text.length > 0 && !is_assignment(text))
		begin_output(reader, text, range, load_address);
	return true;
}

static bool
read_lld(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table };

	reader.linker = scan_next(&scan) ? linker_of(scan.line) : NO_LINKER;
	/* The heading is aligned with the addresses, which are as wide as the target's. */
	if (reader.linker == LD_LLD && indent_of(scan.line) + strlen("VMA") == 8)
		table->facts.address_digits = 8;
	reader.sections.has_link_base = reader.linker == LLD_LINK;
	while (scan_next(&scan))
		if (!read_line(&reader, scan.line))
			scan_reject(&scan);

	const bool is_unfilled = reader.input.to != 0 && reader.input.to < reader.output_end;

	scan_finish(
		&scan, reader.linker == LLD_LINK ? is_unfilled : !reader.sections.has_name_table);
	storage_infer(&table->image);
	return true;
}

const struct sym_format sym_format_lld = { recognises, read_lld };
