/*
 * The maps of ld.lld -Map and lld-link /lldmap. After the numbers VMA [LMA] SIZE ALIGN and one
 * space, a further indent of 0, 8 or 16 tells an output section, an input section or a symbol.
 */
#include "sym/formats/scan.h"
#include "sym/formats/sections.h"

constexpr int INPUT_INDENT = 8;
constexpr int SYMBOL_INDENT = 16;

struct reader {
	struct sym_table *table;
	bool has_lma; /* without it, addresses are relative to the image */

	struct output_sections sections;
	uint64_t output_end;
	struct range input;
	uint32_t object;
	bool is_code;
	bool is_thumb;
};

static bool
recognises(struct text content)
{
	struct scan scan = scan_text(content);

	return scan_next(&scan) &&
		(take_words(&scan.line, "VMA LMA Size Align Out In Symbol") ||
			take_words(&scan.line, "Address Size Align Out In Symbol"));
}

static void
begin_output(struct reader *reader, struct text name, struct range range)
{
	reader->input = (struct range){};
	reader->output_end = range.to;
	sections_begin(&reader->sections, reader->table, name, range);
}

/* FILE:(NAME) */
static void
begin_input(struct reader *reader, struct text text, struct range range)
{
	const char *const split = text_find(text, ":(");

	if (split == nullptr || !reader->sections.is_loaded)
		return;

	const struct text file = { text.bytes, (size_t)(split - text.bytes) };
	struct text name = text_after(text, file.length + 2);

	name.length -= text_ends(name, ")");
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
	uint64_t unused;

	if (!take_hex(&rest, &start) || (reader->has_lma && !take_hex(&rest, &unused)) ||
		!take_hex(&rest, &size) || !take_decimal(&rest, &unused))
		return false;

	const struct range range = { start, sym_end_of(start, size) };
	const size_t indent = indent_of(rest);
	const struct text text = text_after(rest, indent);

	if (indent > SYMBOL_INDENT)
		add_symbol(reader, text, start, size);
	else if (indent > INPUT_INDENT)
		begin_input(reader, text, range);
	else if (text.length > 0 && !is_assignment(text))
		begin_output(reader, text, range);
	return true;
}

static bool
read_lld(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table };

	/* The heading is aligned with the addresses, which are as wide as the target's. */
	if (scan_next(&scan) && text_starts(text_trim(scan.line), "VMA")) {
		reader.has_lma = true;

		table->facts.address_digits = indent_of(scan.line) + strlen("VMA") == 8 ? 8 : 16;
	}
	reader.sections.has_link_base = !reader.has_lma;
	while (scan_next(&scan))
		if (!read_line(&reader, scan.line))
			scan_reject(&scan);

	const bool is_unfilled = reader.input.to != 0 && reader.input.to < reader.output_end;

	scan_finish(&scan, reader.has_lma ? !reader.sections.has_name_table : is_unfilled);
	return true;
}

const struct sym_format sym_format_lld = { recognises, read_lld };
