/*
 * The maps of TI's linkers for Arm, C2000, C6000 and MSP430. Their rows, in hex without 0x, are
 *
 *	memory:          NAME ORIGIN LENGTH USED UNUSED ATTRIBUTES
 *	output section:  NAME PAGE ORIGIN LENGTH [UNINITIALIZED|DSECT|RUN ADDR = ADDRESS|...]
 *	input section:   ORIGIN LENGTH [[ARCHIVE] :] [OBJECT] (SECTION)
 *	symbol:          [PAGE] ADDRESS NAME
 *
 * Symbols have no sizes. Statics are not listed, but may be read from their sections' names.
 */
#include <ctype.h>

#include "sym/formats/linked_file.h"
#include "sym/formats/placed.h"
#include "sym/formats/sections.h"

enum part { OTHER, MEMORY, SECTIONS, SYMBOLS };

enum medium { UNTOLD, FLASH, RAM };

struct memory {
	struct range range;
	uint64_t page;
	struct text name;
	enum medium medium;
};

struct reader {
	struct sym_table *table;
	enum part part;
	struct text output_path;
	uint64_t page;
	VEC(struct memory) memories;
	bool uses_flash;

	struct text section_name;
	struct text archive;
	bool takes_memory;  /* the last output section */
	uint64_t run_shift; /* its run address less its origin */

	struct range_map inputs;
	bool has_symbols;
	bool has_count; /* the line that ends the map */
};

static bool
recognises(struct text content)
{
	return banner_has(content, " Linker PC v", "") || banner_has(content, " Linker Unix v", "");
}

static bool
holds_any(struct text name, const char *const words[])
{
	for (; *words != nullptr; words++)
		for (size_t i = 0, length = strlen(*words); i + length <= name.length; i++)
			if (text_equal_in_any_case(
				    (struct text){ name.bytes + i, length }, text_of(*words)))
				return true;
	return false;
}

/* The attributes are RWIX unless the script says otherwise, so mostly only the name tells. */
static enum medium
medium_of(struct text name, struct text attributes)
{
	static const char *const flash[] = { "FLASH", "FRAM", "ROM", "OTP", nullptr };
	static const char *const ram[] = { "RAM", "DDR", "TCM", "MSMC", nullptr };

	if (holds_any(name, flash))
		return FLASH;
	if (holds_any(name, ram))
		return RAM;
	return text_has(attributes, 'W') ? UNTOLD : FLASH;
}

static void
read_memory(struct reader *reader, struct text rest)
{
	struct text name = take_word(&rest);
	uint64_t origin;
	uint64_t length;
	uint64_t used;

	if (text_is(name, "PAGE")) {
		(void)text_split(&rest, ':', &name);
		if (!take_decimal(&name, &reader->page))
			reader->page = 0;
	} else if (take_hex(&rest, &origin) && take_hex(&rest, &length) && take_hex(&rest, &used)) {
		(void)take_word(&rest);

		const enum medium medium = medium_of(name, rest);

		reader->uses_flash |= medium == FLASH && used > 0;
		vec_push(&reader->memories,
			(struct memory){ { origin, sym_end_of(origin, length) }, reader->page, name,
				medium });
	}
}

static struct memory
memory_at(const struct reader *reader, uint64_t page, uint64_t address)
{
	struct memory found = {};

	for (size_t i = 0; i < reader->memories.count; i++) {
		const struct memory memory = reader->memories.at[i];

		if (range_holds(memory.range, address) &&
			(memory.page == page || found.name.bytes == nullptr))
			found = memory;
	}
	return found;
}

/* Small memories such as BEGIN or INT05 are parts of the flash, if the image is in flash at all. */
static bool
is_flash(const struct reader *reader, struct memory memory, bool is_stored)
{
	if (memory.medium != UNTOLD)
		return memory.medium == FLASH;
	return is_stored && (reader->uses_flash || reader->memories.count == 0);
}

static bool
read_output(struct reader *reader, struct text rest)
{
	const struct text name = take_word(&rest);
	uint64_t page;
	uint64_t origin;
	uint64_t length;

	/* A long name stands alone, and a star takes its place on the next line. */
	if (!text_is(name, "*"))
		reader->section_name = name;
	reader->takes_memory = false;
	if (!take_decimal(&rest, &page))
		return true;
	if (!take_hex(&rest, &origin) || !take_hex(&rest, &length))
		return false;
	if (length == 0 || text_find(rest, "DSECT") != nullptr ||
		text_find(rest, "COPY SECTION") != nullptr)
		return true;

	const bool is_stored = text_find(rest, "UNINITIALIZED") == nullptr &&
		text_find(rest, "NOLOAD") == nullptr;
	uint64_t start = origin;

	if (take_words(&rest, "RUN ADDR =")) {
		struct text address;

		(void)text_split(&rest, ',', &address);
		if (!take_hex(&address, &start))
			return false;
	}

	const struct memory loaded = memory_at(reader, page, origin);
	const struct memory running = memory_at(reader, page, start);
	/* C2000's headers lay variables such as AdcRegsFile over the registers of devices. */
	const bool is_device = !is_stored && running.medium != RAM &&
		(text_ends(reader->section_name, "File") || text_ends(reader->section_name, "Var"));

	reader->takes_memory = true;
	reader->run_shift = start - origin;
	sym_add_section(reader->table,
		(struct sym_section){
			.range = { start, sym_end_of(start, length) },
			.load_address = is_stored ? origin : NUMBER_NONE,
			.name = reader->section_name,
			.region = running.name,
			.in_flash = !is_device && is_flash(reader, loaded, is_stored),
			.in_ram = !is_device &&
				!is_flash(reader, running, is_stored && start == origin),
		});
	return true;
}

/* As in ".text.f", ".text:_f", ".common:x" or ".text:_isr:f". */
static struct text
owner_of(struct text name)
{
	const struct text owner = text_has(name, ':') ? text_after_last(name, ':') :
							section_owner(name);
	const bool is_literal = section_holds_literals(owner) && !text_is(owner, ".string");

	return is_literal || text_is(owner, "retain") || text_starts(owner, ".L") ? text_of("") :
										    owner;
}

static bool
is_code_section(struct text name)
{
	return section_is_code(name) || text_starts(name, ".tramp") ||
		text_starts(name, ".TI.ramfunc") || text_starts(name, "ramfuncs");
}

static bool
read_input(struct reader *reader, struct text rest)
{
	uint64_t origin;
	uint64_t length;

	if (!take_hex(&rest, &origin) || !take_hex(&rest, &length))
		return false;
	if (take_words(&rest, "--HOLE--"))
		return true;

	const bool is_image = text_find(rest, "[load image") != nullptr;
	const char *const close = memrchr(rest.bytes, ')', rest.length);
	const char *const open = close != nullptr ?
		memrchr(rest.bytes, '(', (size_t)(close - rest.bytes)) :
		nullptr;

	if (open == nullptr)
		return false;

	struct text file = { rest.bytes, (size_t)(open - rest.bytes) };
	const char *const colon = text_find(file, " : ");
	const uint64_t start = origin + reader->run_shift;
	struct sym_input input = { .range = { start, sym_end_of(start, length) },
		.name = { open + 1, (size_t)(close - open - 1) },
		.archive = text_of("") };

	/* With nothing before the colon, the archive is the one above. */
	if (colon != nullptr) {
		const struct text archive = text_trim(
			(struct text){ file.bytes, (size_t)(colon - file.bytes) });

		input.archive = reader->archive = archive.length > 0 ? archive : reader->archive;
		file = text_after(file, (size_t)(colon - file.bytes) + 2);
	}
	input.object = text_trim(file);
	/* Common variables come from some object, but the map does not say which. */
	if (input.object.length == 0 && text_starts(input.name, ".common"))
		input.object = (struct text){};
	input.owner = owner_of(input.name);
	input.is_code = is_code_section(input.name) || is_code_section(reader->section_name);
	if (is_image || text_is(input.name, ".cinit"))
		input.content = SYM_INITIALISERS;
	else if (section_holds_literals(input.name))
		input.content = SYM_LITERALS;
	sym_add_input(reader->table, input);
	return true;
}

/* Constants are listed among the addresses, and so are the ends of sections. */
static bool
is_no_place(struct text name)
{
	static const char *const names[] = { "__STACK_SIZE", "__SYSMEM_SIZE", "__STACK_END",
		"__TI_STACK_SIZE", "__TI_STACK_END", "__TI_SYSMEM_SIZE", "__TI_args_main",
		"___TI_args_main", "__TI_ATRegion", "__TI_static_base__", "__TI_STATIC_BASE",
		"__stop_", "__start_", "___etext__", "___edata__", "___end__", "C$$", "$bss", ".",
		nullptr };
	static const char *const marks[] = { "LoadStart", "LoadEnd", "LoadSize", "RunEnd",
		"RunSize", nullptr };

	return match_prefix(name, names) > 0 || text_is(name, "etext") || text_is(name, "edata") ||
		text_is(name, "end") ||
		(text_find(name, "funcs") != nullptr && holds_any(name, marks));
}

static bool
read_symbol(struct reader *reader, struct text rest)
{
	constexpr size_t ADDRESS_DIGITS = 8;
	struct text word = take_word(&rest);
	uint64_t address;

	if (word.length < ADDRESS_DIGITS && isdigit((unsigned char)word.bytes[0]))
		word = take_word(&rest);
	/* Headings, UNDEFED, and constants on the page "abs". */
	if (word.length < ADDRESS_DIGITS || !parse_hex(word, &address))
		return true;
	rest = text_trim(rest);

	const uint32_t index = range_map_find(&reader->inputs, address);

	if (index == RANGE_MAP_NONE || is_no_place(rest))
		return true;

	const struct sym_input *const input = &reader->table->image.inputs.at[index];

	if (input->is_code && reader->table->facts.has_thumb)
		address &= ~UINT64_C(1);

	struct sym_entry *const entry = sym_add(reader->table, address, 0, SYM_TO_NEXT, rest);

	entry->is_code = input->is_code;
	/* The linker's own marks, such as ___bss__, yield to any other name. */
	entry->is_last_resort = (text_starts(rest, "___") && text_ends(rest, "__")) ||
		text_ends(rest, "funcsRunStart");
	if (input->owner.length == 0)
		sym_doubts_add(&reader->table->doubts, (struct range){ address, input->range.to },
			SYM_HIDES_STATICS);
	return rest.length > 0;
}

static void
begin_part(struct reader *reader, enum part part)
{
	/* The symbols are listed twice, in two orders. */
	reader->part = part == SYMBOLS && reader->has_symbols ? OTHER : part;
	if (reader->part == SYMBOLS) {
		reader->has_symbols = true;
		sym_map_inputs(&reader->table->image, &reader->inputs);
	}
}

static bool
read_line(struct reader *reader, struct text line)
{
	static const char *const others[] = { "SEGMENT ALLOCATION MAP", "MODULE SUMMARY",
		"LINKER GENERATED ", "FAR CALL TRAMPOLINES", "GLOBAL DATA SYMBOLS", nullptr };

	if (text_is(line, "MEMORY CONFIGURATION"))
		begin_part(reader, MEMORY);
	else if (text_is(line, "SECTION ALLOCATION MAP"))
		begin_part(reader, SECTIONS);
	else if (text_starts(line, "GLOBAL SYMBOLS"))
		begin_part(reader, SYMBOLS);
	else if (match_prefix(line, others) > 0)
		begin_part(reader, OTHER);
	else if (text_starts(line, "[") && text_ends(line, " symbols]"))
		reader->has_count = true;
	else if (take_words(&line, "OUTPUT FILE NAME:") && text_ends(line, ">"))
		reader->output_path = text_after_last(
			(struct text){ line.bytes, line.length - 1 }, '<');
	else if (reader->part == MEMORY)
		read_memory(reader, line);
	else if (reader->part == SYMBOLS)
		return read_symbol(reader, line);
	else if (reader->part == SECTIONS && indent_of(line) == 0)
		return read_output(reader, line);
	else if (reader->part == SECTIONS && reader->takes_memory)
		return read_input(reader, line);
	return true;
}

/* A section's name stands for its symbol unless a global does. */
static void
add_owners(struct sym_table *table)
{
	const struct sym_image *const image = &table->image;
	AUTO_FREE bool *const is_named = allocate(image->inputs.count + 1, sizeof(bool));
	struct range_map inputs = {};

	sym_map_inputs(image, &inputs);
	for (size_t i = 0; i < table->entry_count; i++) {
		struct sym_entry *const entry = &table->entries[i];
		const uint32_t index = range_map_find(&inputs, entry->start);

		if (index == RANGE_MAP_NONE || entry->start != image->inputs.at[index].range.from)
			continue;
		if (!entry->is_last_resort)
			is_named[index] = true;
		else if (image->inputs.at[index].owner.length > 0)
			entry->name_length = 0;
	}
	for (size_t i = 0; i < image->inputs.count; i++) {
		const struct sym_input *const input = &image->inputs.at[i];

		if (is_named[i])
			continue;

		struct sym_entry *const entry = sym_add(
			table, input->range.from, 0, SYM_TO_NEXT, input->owner);

		entry->is_code = input->is_code;
		entry->is_last_resort = true;
	}
	range_map_free(&inputs);
}

static bool
read_ti(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table, .archive = text_of("") };

	table->facts.address_digits = 8;
	table->facts.has_thumb = banner_has(scan.rest, "ARM", " Linker ") ||
		banner_has(scan.rest, "TMS470", " Linker ");
	if (banner_has(scan.rest, "C2000", " Linker ") ||
		banner_has(scan.rest, "C28", " Linker ")) {
		table->facts.word_shift = 1;
		table->image.has_pages = true;
	}
	while (scan_next(&scan))
		if (!read_line(&reader, scan.line))
			scan_reject(&scan);
	reader.has_count |= scan_takes_last(&scan, " symbols]");
	scan_finish(&scan, !reader.has_count);

	const size_t globals = table->entry_count;

	add_owners(table);
	placed_finish(table);
	/* The first list is by name, so a cut in it loses symbols that would have ended others. */
	if (scan.is_cut && reader.part == SYMBOLS)
		placed_shorten_labels(table, (size_t)min_u64(globals, table->entry_count));
	table->doubts.remedy = "give the ELF file instead, if there is one";
	if (reader.output_path.length > 0 && table->facts.word_shift == 0)
		linked_file_consult(table, reader.output_path);
	range_map_free(&reader.inputs);
	free(reader.memories.at);
	return true;
}

const struct sym_format sym_format_ti = { recognises, read_ti };
