/*
 * The maps of Keil's armlink, versions 5 and 6. The rows of the symbol table and of the memory map
 * are
 *
 *	NAME 0xVALUE [OVERLAY] Thumb Code|ARM Code|Data SIZE OBJECT(SECTION)
 *	0xADDRESS [LOAD] 0xSIZE Code|Data|Zero|Ven RO|RW INDEX [*] SECTION OBJECT
 *	0xADDRESS [LOAD] 0xSIZE PAD
 */
#include "sym/formats/placed.h"
#include "sym/formats/sections.h"

/* The stored part of a region is a whole number of words. */
static constexpr uint64_t WORD_SIZE = 4;

enum part { OTHER, SYMBOLS, MEMORY };

struct reader {
	struct sym_table *table;
	enum part part;
	struct range load_region;

	/* Of the execution region. */
	struct text region;
	struct text section; /* of the last row */
	uint64_t base;
	uint64_t load_base; /* or NUMBER_UNKNOWN */
	uint64_t end;
	uint64_t listed_until;
	bool is_compressed;
	bool is_writable; /* the last row */
	bool has_zeros;   /* so far */
};

static bool
recognises(struct text content)
{
	return banner_has(content, "Component: ", "Tool: armlink") ||
		banner_has(content, "ARM Linker, ", " [Build ");
}

static bool
read_symbol(struct reader *reader, struct text line)
{
	const char *const value = text_find(line, " 0x");
	uint64_t address;
	uint64_t size;

	if (value == nullptr)
		return true;

	const struct text name = text_trim(
		(struct text){ line.bytes, (size_t)(value - line.bytes) });
	struct text rest = text_after(line, (size_t)(value - line.bytes));
	struct text after_overlay;

	if (!take_hex(&rest, &address))
		return false;
	after_overlay = rest;
	if (take_decimal(&after_overlay, &size))
		rest = after_overlay;

	const bool is_thumb = take_words(&rest, "Thumb Code");
	const bool is_code = is_thumb || take_words(&rest, "ARM Code") ||
		take_words(&rest, "A64 Code") || take_words(&rest, "Code");

	if (!is_code && !take_words(&rest, "Data"))
		return true;
	if (!take_decimal(&rest, &size))
		return false;
	/* Version 6 lays this over several variables, which are listed too. */
	if (text_starts(name, ".L_MergedGlobals") || sym_is_mapping_name(name))
		return true;

	struct sym_entry *const entry = placed_add(
		reader->table, address & ~(uint64_t)is_thumb, size, name);
	struct text object;

	rest = text_trim(rest);
	(void)text_split(&rest, '(', &object);
	entry->object = sym_add_object(reader->table, object);
	entry->is_code = is_code;
	return true;
}

/* The number after a key such as "Size: " in a region's heading, or NUMBER_UNKNOWN. */
static uint64_t
value_of(struct text line, const char *key)
{
	const char *const at = text_find(line, key);
	uint64_t value;

	if (at == nullptr)
		return NUMBER_UNKNOWN;

	const struct text rest = text_after(line, (size_t)(at - line.bytes) + strlen(key));
	size_t length = 0;

	while (length < rest.length && hex_digit_value(rest.bytes[length]) < HEX_BASE)
		length++;
	return parse_hex((struct text){ rest.bytes, length }, &value) ? value : NUMBER_UNKNOWN;
}

/* Compressed variables have no share of flash each, so what is stored is a section of its own. */
static void
add_compressed_data(const struct reader *reader, uint64_t size)
{
	const bool is_unknown = reader->load_base == NUMBER_UNKNOWN;
	const uint64_t start = is_unknown ? reader->load_region.to : reader->load_base;
	const struct range range = { start, sym_end_of(start, size) };

	sym_add_section(reader->table,
		(struct sym_section){ .range = range,
			.load_address = reader->load_base,
			.name = text_of(".data"),
			.region = reader->region,
			.in_flash = true,
			.is_apart = true,
			.is_unknown = is_unknown });
	sym_add_input(reader->table,
		(struct sym_input){
			.range = range, .object = text_of(""), .content = SYM_INITIALISERS });
}

static void
begin_region(struct reader *reader, struct text rest)
{
	const uint64_t compressed_size = value_of(rest, "COMPRESSED[0x");

	reader->region = take_word(&rest);
	reader->base = reader->listed_until = value_of(rest, "ase: 0x");
	reader->end = sym_end_of(reader->base, value_of(rest, "Size: 0x"));
	reader->load_base = value_of(rest, "Load base: 0x");
	reader->is_compressed = compressed_size != NUMBER_UNKNOWN;
	reader->is_writable = reader->has_zeros = false;
	if (reader->is_compressed)
		add_compressed_data(reader, compressed_size);
}

static void
add_row(const struct reader *reader, struct sym_input input, bool is_stored)
{
	const bool is_in_place = reader->load_base != NUMBER_UNKNOWN ?
		reader->load_base == reader->base :
		range_holds(reader->load_region, reader->base);
	uint64_t load_address = is_in_place ? input.range.from : NUMBER_UNKNOWN;

	if (input.range.from >= input.range.to)
		return;
	if (reader->load_base != NUMBER_UNKNOWN)
		load_address = reader->load_base + (input.range.from - reader->base);
	is_stored &= !reader->is_compressed;
	sym_add_section(reader->table,
		(struct sym_section){ .range = input.range,
			.load_address = is_stored ? load_address : NUMBER_NONE,
			.name = reader->section,
			.region = reader->region,
			.in_flash = is_stored,
			.in_ram = !is_stored || reader->is_writable || !is_in_place });
	sym_add_input(reader->table, input);
}

static void
add_padding(const struct reader *reader, struct range range)
{
	struct sym_input input = { .range = range, .object = text_of(""), .content = SYM_PADDING };

	if (reader->has_zeros)
		input.range.to = range.from;
	add_row(reader, input, true);
	input.range = (struct range){ input.range.to, range.to };
	add_row(reader, input, false);
}

/* Padding before the first zeros is stored only up to a whole word. */
static void
begin_zeros(struct reader *reader)
{
	struct sym_image *const image = &reader->table->image;

	reader->has_zeros = true;
	if (image->inputs.count == 0 || reader->listed_until == reader->base ||
		image->inputs.at[image->inputs.count - 1].content != SYM_PADDING)
		return;

	struct sym_input *const padding = &image->inputs.at[image->inputs.count - 1];
	const struct range range = padding->range;

	padding->range.to = min_u64(range.to, range.from + -range.from % WORD_SIZE);
	image->sections.at[image->sections.count - 1].range = padding->range;
	add_padding(reader, (struct range){ padding->range.to, range.to });
}

/* ".text.main" and version 5's "i.main" are both of ".text". */
static void
name_input(struct reader *reader, struct sym_input *input, struct text name)
{
	const bool is_function = text_starts(name, "i.") || text_starts(name, "t.");
	const char *const dot = text_starts(name, ".") && !text_starts(name, ".ARM.") ?
		memchr(name.bytes + 1, '.', name.length - 1) :
		nullptr;

	input->name = reader->section = name;
	input->owner = is_function ? text_after(name, 2) : section_owner(name);
	if (text_starts(input->owner, ".L"))
		input->owner = text_of("");
	if (section_holds_literals(name))
		input->content = SYM_LITERALS;
	if (is_function)
		reader->section = text_of(".text");
	else if (dot != nullptr)
		reader->section.length = (size_t)(dot - name.bytes);
}

static bool
read_row(struct reader *reader, struct text rest)
{
	uint64_t start;
	uint64_t size;
	uint64_t index;

	if (!take_hex(&rest, &start))
		return false;

	/* Only newer maps have the load address, which may be "-" or "COMPRESSED". */
	struct text after_load = rest;

	(void)take_word(&after_load);
	if (has_hex_prefix(text_trim(after_load)))
		rest = after_load;
	if (!take_hex(&rest, &size))
		return false;

	struct sym_input input = { .range = { start, sym_end_of(start, size) } };
	const struct text type = take_word(&rest);

	if (text_is(type, "PAD")) {
		add_padding(reader, input.range);
	} else {
		const bool is_writable = text_is(take_word(&rest), "RW");

		if (!take_decimal(&rest, &index))
			return false;
		if (text_is(type, "Zero") && !reader->has_zeros)
			begin_zeros(reader);
		reader->is_writable = is_writable;
		(void)take_words(&rest, "*");
		name_input(reader, &input, take_word(&rest));
		sym_input_set_file(&input, text_trim(rest));
		if (text_starts(input.object, "anon$$obj"))
			input.object = text_of("");
		add_row(reader, input, !text_is(type, "Zero"));
	}
	reader->listed_until = input.range.to;
	return true;
}

static bool
read_memory(struct reader *reader, struct text rest)
{
	if (take_words(&rest, "Load Region")) {
		const uint64_t base = value_of(rest, "Base: 0x");

		if (reader->load_region.to == 0)
			reader->table->facts.link_base = base;
		reader->load_region = (struct range){ base,
			sym_end_of(base, value_of(rest, "Size: 0x")) };
	} else if (take_words(&rest, "Execution Region")) {
		begin_region(reader, rest);
	} else if (has_hex_prefix(text_trim(rest))) {
		return read_row(reader, rest);
	}
	return true;
}

static bool
read_armlink(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table };
	bool is_closed = false;

	table->facts.address_digits = 8;
	table->facts.has_thumb = true;
	while (scan_next(&scan)) {
		/* Every part is optional, but each ends in a rule. */
		is_closed = text_starts(scan.line, "======");
		if (is_closed)
			reader.part = OTHER;
		else if (text_is(scan.line, "Image Symbol Table"))
			reader.part = SYMBOLS;
		else if (text_is(scan.line, "Memory Map of the image"))
			reader.part = MEMORY;
		else if (reader.part != OTHER &&
			!(reader.part == SYMBOLS ? read_symbol : read_memory)(&reader, scan.line))
			scan_reject(&scan);
	}
	is_closed |= scan_takes_last(&scan, "======");
	scan_finish(&scan,
		!is_closed &&
			(reader.part != MEMORY || reader.end == 0 ||
				reader.listed_until < reader.end));
	placed_finish(table);
	return true;
}

const struct sym_format sym_format_armlink = { recognises, read_armlink };
