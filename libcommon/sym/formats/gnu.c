/*
 * The maps of GNU ld and gold. By their indent, the rows are
 *
 *	0   output section:  NAME 0xADDRESS 0xSIZE
 *	1   input section:   NAME 0xADDRESS 0xSIZE FILE
 *	16  symbol:          0xADDRESS NAME
 *
 * and after a long NAME a section's numbers follow on the next line. Local symbols are not listed,
 * but one that has a section to itself can be read from the section's name.
 * Headings and remarks may be in any language, so only the shapes of rows count.
 */
#include "sym/formats/linked_file.h"
#include "sym/formats/scan.h"
#include "sym/formats/sections.h"
#include "sym/formats/storage.h"

constexpr size_t SYMBOL_INDENT = 16;

enum section_kind { NO_SECTION, OUTPUT_SECTION, INPUT_SECTION };

struct reader {
	struct sym_table *table;
	struct text output_path; /* NULL bytes until its line */
	struct output_sections sections;
	VEC(struct memory_region) regions;

	enum section_kind waiting_kind; /* of a name whose numbers have yet to come */
	struct text waiting_name;

	struct range input;
	uint32_t object;
	bool is_code;
	bool is_shared; /* it may hold statics besides the symbols that are listed */
	bool lists_all; /* it is of a kind that has only globals */
	uint64_t first_symbol;
};

static bool
take_number(struct text *rest, uint64_t *value)
{
	return has_hex_prefix(text_after(*rest, indent_of(*rest))) && take_hex(rest, value);
}

/* gold marks the bytes that it makes itself with two stars. */
static bool
is_of_gold(struct text line)
{
	return text_is(line, "Memory map") || text_starts(line, " ** ");
}

/* GNU ld's table of memory regions, whose rows look like sections, always ends in *default*. */
static bool
starts_map(struct text line)
{
	return text_starts(line, "*default* ") || text_starts(line, "LOAD ") ||
		text_is(line, "Linker script and memory map") || is_of_gold(line);
}

/* NAME 0xORIGIN 0xLENGTH ATTRIBUTES */
static void
read_region(struct reader *reader, struct text rest)
{
	const struct text name = take_word(&rest);
	uint64_t origin;
	uint64_t length;

	if (take_number(&rest, &origin) && take_number(&rest, &length))
		vec_push(&reader->regions,
			(struct memory_region){
				{ origin, sym_end_of(origin, length) }, name, text_trim(rest) });
}

/* The regions go to the reader, if there is one. */
static bool
skip_to_map(struct scan *scan, struct reader *reader)
{
	while (scan_next(scan)) {
		if (starts_map(scan->line))
			return true;
		if (reader != nullptr && indent_of(scan->line) == 0)
			read_region(reader, scan->line);
	}
	return false;
}

/* Other texts have such lines too, but no section's address and size after them. */
static bool
recognises(struct text content)
{
	struct scan scan = scan_text(content);
	uint64_t start;
	uint64_t size;

	if (!skip_to_map(&scan, nullptr))
		return false;
	do {
		if (indent_of(scan.line) <= 1)
			(void)take_word(&scan.line);
		if (take_number(&scan.line, &start) && take_number(&scan.line, &size))
			return true;
	} while (scan_next(&scan));
	return false;
}

static void
begin_input(struct reader *reader, struct text name, struct range range, struct text file)
{
	sections_add_input(&reader->sections, reader->table, range, name, file);
	if (!reader->sections.is_loaded || range.from == range.to)
		return;
	reader->input = range;
	reader->object = sym_add_object(reader->table, file);
	reader->is_code = section_is_code(name);

	reader->first_symbol = NUMBER_NONE;

	const struct text owner = section_owner(name);
	struct sym_entry *const entry = sym_add(
		reader->table, range.from, range.to, SYM_TO_NEXT, owner);

	reader->is_shared = owner.length == 0;
	reader->lists_all = text_is(name, "COMMON") || text_is(name, ".dynbss") ||
		text_starts(name, ".plt");
	entry->object = reader->object;
	entry->is_code = reader->is_code;
	entry->is_last_resort = true;
}

/* "load address 0xN" may follow an output section's size. */
static uint64_t
load_address_of(struct text rest, uint64_t start)
{
	struct text word = text_after_last(rest, ' ');
	uint64_t address;

	return take_number(&word, &address) ? address : start;
}

/* Returns false if these are not a section's numbers. */
static bool
read_section(struct reader *reader, enum section_kind kind, struct text name, struct text rest)
{
	struct text first_word = rest;
	uint64_t start;
	uint64_t size;

	if (!take_number(&rest, &start) || !take_number(&rest, &size))
		return false;
	if (kind == OUTPUT_SECTION && take_word(&first_word).length == strlen("0x") + 8)
		reader->table->facts.address_digits = 8;

	const struct range range = { start, sym_end_of(start, size) };

	reader->input = (struct range){};
	if (kind == OUTPUT_SECTION)
		sections_begin(&reader->sections, reader->table, name, range,
			load_address_of(rest, start));
	else if (text_starts(name, "**"))
		sections_add_input(&reader->sections, reader->table, range, name, text_of(""));
	else
		begin_input(reader, name, range, text_trim(rest));
	return true;
}

/* Default scripts say where the program starts, which may be a page before any section. */
static void
read_assignment(struct reader *reader, struct text text)
{
	static const char *const marks[] = { "SEGMENT_START (\"text-segment\", ",
		"__image_base__ = " };
	uint64_t base;

	for (size_t i = 0; i < countof(marks) && !reader->sections.has_link_base; i++) {
		const char *const mark = text_find(text, marks[i]);
		struct text rest = mark != nullptr ?
			text_after(text, (size_t)(mark - text.bytes) + strlen(marks[i])) :
			text_of("");
		struct text number;

		if (text_split(&rest, ')', &number) && take_number(&number, &base)) {
			reader->table->facts.link_base = base;
			reader->sections.has_link_base = true;
		}
	}
}

/* A section that is named after one symbol proves to be shared if it has a second. */
static void
doubt_what_follows(struct reader *reader, uint64_t address)
{
	const bool is_first = reader->first_symbol == NUMBER_NONE;

	if (is_first)
		reader->first_symbol = address;
	if (is_first ? reader->is_shared : address != reader->first_symbol && !reader->is_shared) {
		sym_doubts_add(&reader->table->doubts,
			(struct range){ reader->first_symbol, reader->input.to },
			SYM_HIDES_STATICS);
		reader->is_shared = true;
	}
}

static void
read_symbol(struct reader *reader, struct text rest)
{
	struct sym_table *const table = reader->table;
	uint64_t address;
	/* A size "before relaxing" stands further right, in the column of sizes. */
	const bool has_address = indent_of(rest) <= SYMBOL_INDENT && take_number(&rest, &address);
	const struct text name = text_after(rest, indent_of(rest));

	if (is_assignment(name)) {
		read_assignment(reader, name);
		return;
	}
	if (!has_address || !range_holds(reader->input, address) || name.length == 0 ||
		has_hex_prefix(name))
		return;
	if (!reader->lists_all)
		doubt_what_follows(reader, address);

	/* The entry for the section's own name is of no use once a symbol stands at its start. */
	if (address == reader->input.from && table->entries[table->entry_count - 1].is_last_resort)
		table->entry_count--;

	struct sym_entry *const entry = sym_add(
		table, address, reader->input.to, SYM_TO_NEXT, name);

	entry->object = reader->object;
	entry->is_code = reader->is_code;
}

/* Data of the script: 0xADDRESS 0xSIZE LONG 0xVALUE. Only the image has a use for it. */
static bool
read_data(const struct reader *reader, struct text rest)
{
	uint64_t start;
	uint64_t size;

	if (!(reader->table->options.flags & SYM_IMAGE) || !take_number(&rest, &start) ||
		!take_number(&rest, &size))
		return false;
	sections_add_input(&reader->sections, reader->table,
		(struct range){ start, sym_end_of(start, size) }, take_word(&rest), text_of(""));
	return true;
}

/* gold's "** NAME" has spaces in it. */
static struct text
take_remark(struct text line, struct text *rest)
{
	const char *const numbers = text_find(line, " 0x");
	const size_t length = numbers != nullptr ? (size_t)(numbers - line.bytes) : line.length;

	*rest = text_after(line, length);
	return text_trim((struct text){ line.bytes, length });
}

/* OUTPUT(PATH FORMAT) */
static void
read_output_line(struct reader *reader, struct text line)
{
	const struct text inside = text_after(line, strlen("OUTPUT("));
	const struct text format = text_after_last(inside, ' ');

	reader->output_path = text_trim(
		(struct text){ inside.bytes, inside.length - format.length });
	if (text_ends(format, "arm)")) {
		reader->table->facts.has_thumb = true;
		reader->table->facts.address_digits = 8;
	}
}

static void
read_line(struct reader *reader, struct text rest)
{
	const size_t indent = indent_of(rest);
	const enum section_kind waiting_kind = reader->waiting_kind;

	reader->waiting_kind = NO_SECTION;
	if (indent > 1) {
		if (waiting_kind == NO_SECTION ?
				!read_data(reader, rest) :
				!read_section(reader, waiting_kind, reader->waiting_name, rest))
			read_symbol(reader, rest);
		return;
	}

	if (text_starts(rest, "OUTPUT("))
		read_output_line(reader, rest);

	const enum section_kind kind = indent == 0 ? OUTPUT_SECTION : INPUT_SECTION;
	const bool is_remark = text_starts(rest, " ** ");
	const struct text name = is_remark ? take_remark(rest, &rest) : take_word(&rest);

	/* Patterns of the script, and fill. */
	if (is_remark ? text_ends(name, " fill") : text_starts(name, "*") || text_has(name, '('))
		return;
	if (rest.length == 0) {
		reader->waiting_kind = kind;
		reader->waiting_name = name;
	} else {
		(void)read_section(reader, kind, name, rest);
	}
}

static bool
read_gnu(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table };
	const bool is_gold = skip_to_map(&scan, &reader) && is_of_gold(scan.line);

	/*
	 * gold's first sections may come before its sign. Discarded ones are in no output section.
	 */
	if (is_gold)
		scan = scan_table(table);
	while (scan_next(&scan))
		read_line(&reader, scan.line);

	scan_finish(&scan,
		is_gold ? !reader.sections.has_name_table : reader.output_path.bytes == nullptr);
	table->doubts.remedy = "give the ELF file instead";
	storage_infer(&table->image);
	if (reader.output_path.length > 0)
		linked_file_consult(table, reader.output_path);
	if (table->image.linked != nullptr)
		storage_copy(&table->image, &table->image.linked->image);
	storage_place(&table->image, reader.regions.at, reader.regions.count);
	free(reader.regions.at);
	return true;
}

const struct sym_format sym_format_gnu = { recognises, read_gnu };
