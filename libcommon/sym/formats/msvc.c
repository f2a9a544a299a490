/*
 * The maps of link /MAP and lld-link /map. Their rows are sections, and then public and static
 * symbols:
 *
 *	SEGMENT:OFFSET LENGTH name class
 *	SEGMENT:OFFSET name ADDRESS [f] [i] [library:]object
 */
#include <ctype.h>

#include "sym/formats/segmented.h"

constexpr int HEADING_LINES = 8;
/* After these, searching every C++ name for a sign of x86 is a waste. */
constexpr int EARLY_SYMBOLS = 20000;

struct reader {
	struct segmented map;
	bool in_symbols;
	bool has_closing_line;
	uint64_t last_row; /* where the last section row that is sure to have symbols starts */
	uint64_t last_place;
	bool has_x86_sign;
	bool has_bare_name;      /* a C name without an underscore, which x86 never has */
	struct text object_name; /* neighbours mostly have the same */
	uint32_t object;
};

static bool
recognises(struct text content)
{
	struct scan scan = scan_text(content);

	for (int i = 0; i < HEADING_LINES && scan_next(&scan); i++)
		if (take_words(&scan.line, "Preferred load address is"))
			return true;
	return false;
}

/*
 * Only on x86 do C names have an underscore to be taken off, and the map does not name its
 * processor. These are the linker's own symbols there, stdcall names, and thiscall methods.
 */
static bool
shows_x86(struct text name, bool is_early)
{
	if (name.bytes[0] == '?')
		return is_early && text_find(name, "@@QAE") != nullptr;
	if (text_starts(name, "___"))
		return text_starts(name, "___safe_se_handler") || text_starts(name, "___guard_") ||
			text_is(name, "___ImageBase");

	const char *const at = memchr(name.bytes, '@', name.length);
	const size_t digits = at != nullptr ? (size_t)(name.bytes + name.length - at - 1) : 0;
	uint64_t bytes;

	/* A longer number is the value of a constant, as in __real@40400000. */
	return name.bytes[0] == '_' && digits > 0 && digits <= 3 &&
		parse_decimal((struct text){ at + 1, digits }, &bytes);
}

/* Labels stand inside functions, which they would split. */
static bool
is_label(struct text name)
{
	return name.bytes[0] == '.' || text_starts(name, "$LN") ||
		(text_starts(name, "$$") && name.length > 2 &&
			isdigit((unsigned char)name.bytes[2]));
}

static bool
read_symbol(struct reader *reader, uint64_t place, struct text rest)
{
	struct sym_table *const table = reader->map.table;
	const struct text name = take_word(&rest);
	uint64_t address;

	if (!take_hex(&rest, &address))
		return false;
	reader->has_x86_sign = reader->has_x86_sign ||
		shows_x86(name, table->entry_count < EARLY_SYMBOLS);
	reader->has_bare_name |= isalpha((unsigned char)name.bytes[0]) != 0;
	/* Segment 0 holds absolute values. */
	if (place >> 32 == 0 || (uint32_t)place >= WRAPPED_OFFSETS || is_label(name))
		return true;
	(void)take_words(&rest, "f");
	(void)take_words(&rest, "i");
	rest = text_trim(rest);
	if (!text_equal(rest, reader->object_name)) {
		reader->object_name = rest;
		reader->object = sym_add_object(table, rest);
	}
	reader->last_place = max_u64(reader->last_place, place);
	segmented_set_base(&reader->map, place, address);
	segmented_add_symbol(&reader->map, place, address, name)->object = reader->object;
	return true;
}

static bool
read_section(struct reader *reader, uint64_t place, struct text rest)
{
	uint64_t length;

	if (!take_length(&rest, &length))
		return false;
	segmented_add_section(&reader->map, place, length, rest);
	segmented_add_row(&reader->map, place, length, 0, text_ends(rest, "CODE"));
	if (length > 0 && !text_starts(text_trim(rest), ".rsrc") &&
		!text_starts(text_trim(rest), ".reloc"))
		reader->last_row = place;
	return true;
}

/* Any other line, such as an export or a fixup, is of no use. */
static void
read_heading(struct reader *reader, struct text rest)
{
	struct sym_table *const table = reader->map.table;
	uint64_t number;

	if (take_words(&rest, "Address Publics by Value")) {
		reader->in_symbols = true;
	} else if (take_words(&rest, "entry point at") || take_words(&rest, "Static symbols")) {
		reader->in_symbols = reader->has_closing_line = true;
	} else if (take_words(&rest, "Preferred load address is")) {
		table->facts.address_digits = text_trim(rest).length == 8 ? 8 : 16;
		table->facts.link_base = take_hex(&rest, &number) ? number : 0;
	} else if (take_words(&rest, "Timestamp is")) {
		table->timestamp = take_hex(&rest, &number) ? (uint32_t)number : 0;
	} else {
		segmented_read_lines(&reader->map, rest);
	}
}

static bool
read_msvc(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .map.table = table };
	uint64_t place;

	while (scan_next(&scan)) {
		struct text rest = scan.line;

		if (!take_place(&rest, &place))
			read_heading(&reader, scan.line);
		else if (!(reader.in_symbols ? read_symbol : read_section)(&reader, place, rest))
			scan_reject(&scan);
	}
	table->dialect = SYM_DIALECT_WINDOWS;
	/* A small C program may have no other sign than that all its names have the underscore. */
	if (reader.has_x86_sign ||
		(!reader.has_bare_name && table->facts.link_base <= UINT32_MAX)) {
		table->dialect = SYM_DIALECT_WINDOWS_X86;
		table->facts.address_digits = 8;
	}
	/* A whole map may lack both closing lines, but then its publics reach its last section. */
	scan_finish(&scan,
		!reader.has_closing_line &&
			(!reader.in_symbols || reader.last_place < reader.last_row));
	/* The statics come last, so a cut loses some. */
	if (scan.is_cut)
		sym_doubts_add(&table->doubts, RANGE_ALL, SYM_HIDES_STATICS);
	segmented_place_sections(&reader.map);
	segmented_free(&reader.map);
	return true;
}

const struct sym_format sym_format_msvc = { recognises, read_msvc };
