/*
 * The maps of Apple's ld64, and of ld64.lld. Under "# Object files:" and "# Symbols:" stand
 *
 *	[  N] path
 *	0xADDRESS TAB 0xSIZE TAB [  N] name
 */
#include "sym/formats/numbered.h"
#include "sym/formats/scan.h"
#include "sym/formats/storage.h"

/* A 64-bit executable starts here, after its unmapped first 4 GiB. A library starts at 0. */
constexpr uint64_t EXECUTABLE_BASE = 0x100000000;

static bool
recognises(struct text content)
{
	return text_starts(text_skip_bom(content), "# Path: ");
}

/* "[  N] rest" */
static bool
take_file_number(struct text *rest, uint64_t *number)
{
	struct text after = text_trim(*rest);
	struct text inside;

	if (!text_starts(after, "[") || !text_split(&after, ']', &inside) || after.length < 2)
		return false;
	*rest = text_after(after, 1);
	return parse_decimal(text_trim(text_after(inside, 1)), number);
}

/* String literals are listed with their text, so a line that does not fit is no damage. */
static void
read_symbol(struct sym_table *table, const struct table *files, struct text rest)
{
	uint64_t start;
	uint64_t size;
	uint64_t file;

	if (!text_starts(rest, "0x") || !take_hex(&rest, &start) || !take_hex(&rest, &size) ||
		!take_file_number(&rest, &file))
		return;

	/* A size of 0 means an alias, if another row has this start. The assembler's ltmpN may be
	 * that row. */
	struct sym_entry *const entry = sym_add(table, start, sym_end_of(start, size), SYM_SIZED,
		text_starts(rest, "ltmp") ? text_of("") : rest);

	entry->object = sym_add_object(table, numbered_find(files, file));
	if (start >= EXECUTABLE_BASE)
		table->facts.link_base = EXECUTABLE_BASE;
}

/* 0xADDRESS 0xSIZE SEGMENT SECTION */
static void
read_section(struct sym_table *table, struct text rest)
{
	uint64_t start;
	uint64_t size;

	if (!take_hex(&rest, &start) || !take_hex(&rest, &size) || size == 0)
		return;

	const struct text segment = take_word(&rest);
	const struct text name = take_word(&rest);
	const enum storage stored = text_starts(segment, "__DATA") ? STORAGE_VARIABLE :
								     STORAGE_CONSTANT;
	const bool is_zeros = text_ends(name, "_bss") || text_is(name, "__common");
	struct sym_section *const section = sym_add_section(table,
		(struct sym_section){ .range = { start, sym_end_of(start, size) },
			.load_address = start,
			.name = name,
			.region = segment });

	storage_apply(section, is_zeros ? STORAGE_ZEROS : stored);
}

/* Rows with one start stand together. Give each the size of the largest. */
static void
share_sizes(const struct sym_table *table)
{
	struct sym_entry *const entries = table->entries;

	for (size_t i = 1; i < table->entry_count; i++)
		if (entries[i].start == entries[i - 1].start)
			entries[i].end = max_u64(entries[i].end, entries[i - 1].end);
	for (size_t i = table->entry_count; i-- > 1;)
		if (entries[i].start == entries[i - 1].start)
			entries[i - 1].end = entries[i].end;
}

static bool
read_ld64(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct table files;
	bool in_symbols = false;
	uint64_t number;

	table->dialect = SYM_DIALECT_MACH_O;
	numbered_init(&files);
	while (scan_next(&scan)) {
		struct text rest = scan.line;

		if (in_symbols) {
			read_symbol(table, &files, rest);
		} else if (take_file_number(&rest, &number)) {
			numbered_define(&files, number, rest);
		} else if (has_hex_prefix(rest)) {
			read_section(table, rest);
		} else if (take_words(&rest, "# Arch:")) {
			table->facts.has_thumb = text_starts(text_trim(rest), "armv");
			table->facts.address_digits =
				table->facts.has_thumb || take_words(&rest, "i386") ? 8 : 16;
		} else {
			in_symbols = take_words(&rest, "# Symbols:");
		}
	}
	share_sizes(table);
	scan_finish(&scan, !in_symbols);
	table_free(&files);
	return true;
}

const struct sym_format sym_format_ld64 = { recognises, read_ld64 };
