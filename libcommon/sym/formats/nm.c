/*
 * Symbol lists: nm with or without -S, -C, -P and -t, System.map and kallsyms.
 *
 *	ADDRESS [SIZE] LETTER name [TAB [module]]
 *	name LETTER ADDRESS [SIZE]
 */
#include <ctype.h>

#include "base/sort.h"
#include "sym/formats/scan.h"

constexpr size_t OFFSETS_LIMIT = 16 << 20;
constexpr size_t LINES_TO_TELL_RADIX = 1000;
constexpr uint64_t USUAL_ALIGNMENT = 16;
constexpr size_t ABUTTING_FIT = 4;

enum radix { OCTAL = 8, DECIMAL = 10, HEX = 16 };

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

/* In decimal, nm prints the upper half of the address space as negative. */
static bool
parse_number(struct text word, enum radix radix, uint64_t *value)
{
	if (radix == HEX)
		return parse_hex(text_after(word, has_hex_prefix(word) ? 2 : 0), value);

	const bool is_negative = radix == DECIMAL && text_starts(word, "-");

	*value = 0;
	for (size_t i = is_negative; i < word.length; i++)
		if (hex_digit_value(word.bytes[i]) >= radix || ckd_mul(value, *value, +radix) ||
			ckd_add(value, *value, hex_digit_value(word.bytes[i])))
			return false;
	*value = is_negative ? -*value : *value;
	return word.length > is_negative;
}

static bool
parse_bsd(struct text rest, enum radix radix, struct line *line)
{
	const struct text address = take_word(&rest);
	struct text word = take_word(&rest);

	if (has_hex_prefix(address) || !parse_number(address, radix, &line->address))
		return false;
	if (!is_letter(word)) {
		if (!parse_number(word, radix, &line->size))
			return false;
		word = take_word(&rest);
	}
	/* objdump -t also has a letter after the address, but then more columns. */
	if (indent_of(rest) > 2 && text_has(rest, '\t'))
		return false;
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
parse_posix(struct text text, enum radix radix, struct line *line)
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
		if (is_letter(word) && parse_number(take_word(&numbers), radix, &line->address) &&
			(numbers.length == 0 ||
				parse_number(take_word(&numbers), radix, &line->size)) &&
			numbers.length == 0)
			return true;
	}
	return false;
}

/* "add T 401000" fits both layouts. nm pads the addresses that come first, which settles it. */
static bool
parse_line(struct text text, enum radix radix, struct line *line)
{
	struct line posix;

	*line = (struct line){};

	const bool is_bsd = parse_bsd(text, radix, line);

	if ((is_bsd && line->digits >= 8) || !parse_posix(text, radix, &posix))
		return is_bsd;
	*line = posix;
	return true;
}

static bool
is_symbol(struct text text)
{
	struct line line;

	return parse_line(text, HEX, &line) || parse_line(text, DECIMAL, &line) ||
		parse_line(text, OCTAL, &line);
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

/*
 * Roughly in bits, how well the first lines fit a radix; 0 if one has a digit outside it. Addresses
 * tend to be aligned, and a symbol to end where the next starts. And each address that happens to
 * lack the higher digits speaks for a lower radix.
 */
static size_t
fit_of(struct text content, enum radix radix)
{
	struct scan scan = scan_text(content);
	VEC(struct range) symbols = {};
	struct line line;
	size_t fit = 1;

	while (fit > 0 && symbols.count < LINES_TO_TELL_RADIX && scan_next(&scan))
		if (parse_line(scan.line, radix, &line))
			vec_push(
				&symbols, (struct range){ line.address, line.address + line.size });
		else if (is_symbol(scan.line))
			fit = 0;
	if (symbols.count > 0)
		sort_items(symbols.at, symbols.count, sizeof(*symbols.at));
	for (size_t i = 0; fit > 0 && i < symbols.count; i++) {
		const uint64_t start = symbols.at[i].from;

		if (i > 0 && start == symbols.at[i - 1].from)
			continue;
		fit += (size_t)__builtin_ctzll(start | USUAL_ALIGNMENT) + (radix != HEX) +
			(radix == OCTAL) +
			(i > 0 && symbols.at[i - 1].to == start ? ABUTTING_FIT : 0);
	}
	free(symbols.at);
	return fit;
}

/* Nothing marks the radix. Hex is nm's default, so another must fit clearly better. */
static enum radix
radix_of(struct text content)
{
	constexpr size_t DECIMAL_MARGIN = 6;
	constexpr size_t OCTAL_MARGIN = 24;
	const size_t decimal = fit_of(content, DECIMAL);
	const size_t octal = fit_of(content, OCTAL);

	if (decimal == 0 && octal == 0)
		return HEX;

	const size_t hex = fit_of(content, HEX);

	if (octal > max_u64(hex, decimal) + OCTAL_MARGIN)
		return OCTAL;
	return hex == 0 || decimal > hex + DECIMAL_MARGIN ? DECIMAL : HEX;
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
	if (line->digits >= 8 && line->digits < 16)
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
	sym_add_symbol_section(table, (struct range){ line->address, end },
		!text_has(text_of("bBsSC"), line->letter),
		text_has(text_of("bBsSCdDgG"), line->letter));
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
		last_code = max_u64(last_code, entries[i].is_code ? entries[i].start : 0);
		has_offsets |= entries[i].is_variable && entries[i].start == 0;
	}
	for (size_t i = 0, sized = 0; i < table->entry_count; i++) {
		struct sym_entry entry = entries[i];
		const bool is_offset = has_offsets && entry.is_variable &&
			entry.start < min_u64(last_code, OFFSETS_LIMIT);

		if (entry.is_code && table->facts.has_thumb && (entry.start & 1)) {
			entry.start--;
			entry.end -= entry.reach == SYM_SIZED;
		}
		/* Under SYM_IMAGE, each sized entry has added a section. */
		if (entry.reach == SYM_SIZED && entry.start < entry.end &&
			sized < table->image.sections.count) {
			table->image.sections.at[sized].range = (struct range){ entry.start,
				entry.end };
			table->image.sections.at[sized++].is_apart = is_offset;
		}
		if (!is_offset)
			entries[kept++] = entry;
	}
	table->entry_count = kept;
}

static bool
read_nm(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	const enum radix radix = radix_of(scan.rest);
	bool has_addresses = false;
	bool bounds_statics = false;
	struct line line;

	while (scan_next(&scan)) {
		if (parse_line(scan.line, radix, &line)) {
			add_line(table, &line);
			has_addresses |= line.address != 0;
			bounds_statics |= line.letter == 't' || line.size > 0;
		} else if (!is_undefined(scan.line)) {
			scan_reject(&scan);
		}
	}
	scan_finish(&scan, false);
	correct_entries(table);
	/* Under nm -D and -g, a function without a size runs on over the statics after it. */
	if (!bounds_statics) {
		sym_doubts_add(&table->doubts, RANGE_ALL, SYM_HIDES_STATICS);
		table->doubts.remedy = "list the sizes with nm -S, or give the binary";
	}
	if (has_addresses || table->entry_count < 2)
		return true;
	report_add(table->report, STATUS_FAILED,
		"%s: every address is 0; kallsyms shows them only to root", table->path);
	return false;
}

const struct sym_format sym_format_nm = { recognises, read_nm };
