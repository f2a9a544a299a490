/*
 * Symbol lists: nm with or without -S, -C and -P, System.map and kallsyms.
 *
 *	ADDRESS [SIZE] LETTER name [TAB [module]]
 *	name LETTER ADDRESS [SIZE]
 */
#include <ctype.h>

#include "sym/formats/scan.h"

constexpr size_t OFFSETS_LIMIT = 16 << 20;

struct line {
	uint64_t address;
	size_t digits; /* of the address, if it is padded */
	uint64_t size; /* 0 if not given */
	char letter;
	struct text name;
	struct text module;
};

static bool
is_letter(struct text word)
{
	return word.length == 1 && (isalpha((unsigned char)word.bytes[0]) || word.bytes[0] == '?');
}

static bool
parse_bsd(struct text rest, struct line *line)
{
	const struct text address = take_word(&rest);
	struct text word = take_word(&rest);

	if (!parse_hex(address, &line->address))
		return false;
	if (!is_letter(word)) {
		if (!parse_hex(word, &line->size))
			return false;
		word = take_word(&rest);
	}
	rest = text_trim(rest);
	if (!is_letter(word) || (rest.length == 0 && !text_is(word, "a")))
		return false;
	line->digits = address.length;
	line->letter = word.bytes[0];
	(void)text_split(&rest, '\t', &line->name);
	/* nm -l puts the source line there instead. */
	line->module = text_starts(rest, "[") ? rest : text_of("");
	return true;
}

/* With -C the name may hold spaces, so it runs up to the first letter that only numbers follow. */
static bool
parse_posix(struct text text, struct line *line)
{
	struct text rest = text;

	for ((void)take_word(&rest); rest.length > 0;) {
		const struct text word = take_word(&rest);
		struct text numbers = rest;

		*line = (struct line){
			.letter = word.bytes[0],
			.name = text_trim(
				(struct text){ text.bytes, (size_t)(word.bytes - text.bytes) }),
		};
		if (is_letter(word) && take_hex(&numbers, &line->address) &&
			(numbers.length == 0 || take_hex(&numbers, &line->size)) &&
			numbers.length == 0)
			return true;
	}
	return false;
}

/* "add T 401000" fits both layouts. nm pads the addresses that come first, which settles it. */
static bool
parse_line(struct text text, struct line *line)
{
	struct line posix;

	*line = (struct line){};

	const bool is_bsd = parse_bsd(text, line);

	if ((is_bsd && line->digits >= 8) || !parse_posix(text, &posix))
		return is_bsd;
	*line = posix;
	return true;
}

static bool
is_symbol(struct text text)
{
	struct line line;

	return parse_line(text, &line);
}

/* Undefined symbols have no address: "U name", or with -P "name U". */
static bool
is_undefined(struct text text)
{
	const struct text letters = TEXT_LITERAL("Uwv");

	text = text_trim(text);
	return text.length > 2 &&
		((text.bytes[1] == ' ' && text_has(letters, text.bytes[0])) ||
			(text.bytes[text.length - 2] == ' ' &&
				text_has(letters, text.bytes[text.length - 1])));
}

static bool
recognises(struct text content)
{
	return scan_mostly(content, is_symbol, is_undefined);
}

/* A kernel's load address is that of _text, and a program's that of its header. */
static bool
marks_base(struct text name)
{
	return text_is(name, "_text") || text_is(name, "__executable_start") ||
		text_is(name, "__ehdr_start") || text_is(name, "__mh_execute_header");
}

static void
add_line(struct sym_table *table, const struct line *line)
{
	if (marks_base(line->name))
		table->facts.link_base = line->address;
	if (text_starts(line->name, "__mh_") || text_starts(line->name, "__ZN"))
		table->dialect = SYM_DIALECT_MACH_O;
	if (text_is(line->name, "$t") || text_starts(line->name, "$t."))
		table->facts.has_thumb = true;
	if (line->digits == 8)
		table->facts.address_digits = 8;

	/* Absolute and debugging symbols are not places. */
	if (text_has(text_of("aAN"), line->letter) || sym_is_mapping_name(line->name))
		return;

	const bool is_code = text_has(text_of("tTwWi"), line->letter);
	const uint64_t end = line->size > 0 ? sym_end_of(line->address, line->size) : 0;
	struct sym_entry *const entry = sym_add(
		table, line->address, end, end != 0 ? SYM_SIZED : SYM_LABEL, line->name);

	/* Data that is not wanted still ends the code before it. */
	if (!is_code && (table->options.flags & SYM_CODE_ONLY)) {
		entry->name_length = 0;
		entry->end = max_u64(entry->start, 1);
	}
	entry->is_code = is_code;
	entry->is_variable = text_has(text_of("bBdD"), line->letter);
	if (line->module.length > 0)
		entry->object = sym_add_object(table, line->module);
	sym_add_to_part(table, entry, line->module);
}

/*
 * nm lists thread-local and per-processor variables by their offsets, which count from 0 and would
 * lie over the code. And a host's nm leaves bit 0 of a Thumb function set.
 */
static void
correct_entries(struct sym_table *table)
{
	struct sym_entry *const entries = table->entries;
	uint64_t last_code = 0;
	bool has_offsets = false;
	size_t kept = 0;

	for (size_t i = 0; i < table->entry_count; i++) {
		if (entries[i].is_code && table->facts.has_thumb && (entries[i].start & 1)) {
			entries[i].start--;
			entries[i].end -= entries[i].reach == SYM_SIZED;
		}
		last_code = max_u64(last_code, entries[i].is_code ? entries[i].start : 0);
		has_offsets |= entries[i].is_variable && entries[i].start == 0;
	}
	if (!has_offsets)
		return;
	for (size_t i = 0; i < table->entry_count; i++)
		if (!entries[i].is_variable ||
			entries[i].start >= min_u64(last_code, OFFSETS_LIMIT))
			entries[kept++] = entries[i];
	table->entry_count = kept;
}

static bool
read_nm(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	bool has_addresses = false;
	struct line line;

	while (scan_next(&scan)) {
		if (parse_line(scan.line, &line)) {
			add_line(table, &line);
			has_addresses |= line.address != 0;
		} else if (!is_undefined(scan.line)) {
			scan_reject(&scan);
		}
	}
	scan_finish(&scan, false);
	correct_entries(table);
	if (has_addresses || table->entry_count < 2)
		return true;
	report_add(table->report, STATUS_FAILED,
		"%s: every address is 0; kallsyms shows them only to root", table->path);
	return false;
}

const struct sym_format sym_format_nm = { recognises, read_nm };
