/*
 * The maps of IAR's ILINK. The rows of the placement summary and of the entry list are
 *
 *	SECTION KIND 0xADDRESS [ALIGNMENT] 0xSIZE OBJECT [N]
 *	NAME 0xADDRESS [0xSIZE] Code|Data|-- Gb|Wk|Lc OBJECT [N]
 *
 * and after a long name the rest follows on the next line. A key at the end says what each N is.
 */
#include "sym/formats/numbered.h"
#include "sym/formats/placed.h"

enum part { OTHER, PLACEMENT, ENTRIES };

struct reader {
	struct sym_table *table;
	enum part part;
	struct text waiting; /* a line that had no numbers */
	struct text group;   /* such as P1 */
	bool follows_row;    /* in this group */
	struct table key;
	bool has_totals;
};

static bool
recognises(struct text content)
{
	return banner_has(content, "#", "IAR ELF Linker V");
}

/* Digits may stand in groups, as in 0x800'0000. */
static bool
take_number(struct text *rest, uint64_t *value)
{
	struct text after = *rest;
	const struct text word = take_word(&after);

	if (!has_hex_prefix(word))
		return false;
	*value = 0;
	for (size_t i = 2; i < word.length; i++) {
		const unsigned digit = hex_digit_value(word.bytes[i]);

		if (word.bytes[i] != '\'' &&
			(digit == HEX_BASE || ckd_mul(value, *value, HEX_BASE) ||
				ckd_add(value, *value, digit)))
			return false;
	}
	*rest = after;
	return true;
}

/* "[N]" */
static bool
parse_key(struct text word, uint64_t *number)
{
	return text_starts(word, "[") && text_ends(word, "]") &&
		parse_decimal((struct text){ word.bytes + 1, word.length - 2 }, number);
}

/* The gaps inside a group count as used, and are of the kind of the row before them. */
static void
add_gap(const struct reader *reader, uint64_t end)
{
	const struct sym_image *const image = &reader->table->image;
	struct sym_section section = image->sections.at[image->sections.count - 1];

	if (section.range.to >= end)
		return;
	section.range = (struct range){ section.range.to, end };
	section.load_address = section.in_flash ? section.range.from : NUMBER_NONE;
	section.input_count = 0;
	sym_add_section(reader->table, section);
	sym_add_input(reader->table,
		(struct sym_input){
			.range = section.range, .object = text_of(""), .content = SYM_PADDING });
}

static bool
read_placement(struct reader *reader, struct text name, struct text above, uint64_t start,
	struct text rest)
{
	struct text after_alignment = rest;
	uint64_t size;

	if (text_is(name, "-")) {
		if (reader->follows_row)
			add_gap(reader, start);
		reader->follows_row = false;
		return true;
	}
	if (take_decimal(&after_alignment, &size))
		rest = after_alignment;
	/* A row of no bytes may have no size, and a block's is the sum of the rows under it. */
	if (!take_number(&rest, &size) || size == 0 || take_words(&rest, "<Block>") ||
		take_words(&rest, "<Init block>") || take_words(&rest, "<Overlay>"))
		return true;

	const struct text kind = take_last_word(&name);
	const bool is_code = text_is(kind, "code");
	const bool is_stored = is_code ? text_is(take_last_word(&name), "ro") :
					 text_is(kind, "const") ||
			(text_is(kind, "data") && text_is(take_last_word(&name), "ro"));
	struct sym_input input = { .range = { start, sym_end_of(start, size) },
		.name = name.length > 0 ? name : above,
		.object = text_trim(rest) };

	if (text_starts(input.object, "<for "))
		input.content = SYM_INITIALISERS;
	if (text_starts(input.object, "<Block tail>"))
		input.content = SYM_RESERVED;
	if (text_starts(input.object, "<") || text_starts(input.object, "- Linker"))
		input.object.length = 0;
	if (reader->follows_row)
		add_gap(reader, start);
	if (is_stored && reader->table->image.sections.count == 0)
		reader->table->facts.link_base = start;
	reader->follows_row = true;
	sym_add_section(reader->table,
		(struct sym_section){ .range = input.range,
			.load_address = is_stored ? start : NUMBER_NONE,
			.name = input.name,
			.region = reader->group,
			.in_flash = is_stored,
			.in_ram = !is_stored });
	sym_add_input(reader->table, input);
	return true;
}

static bool
read_entry(const struct reader *reader, struct text name, uint64_t address, struct text rest)
{
	uint64_t size;

	if (!take_number(&rest, &size))
		size = 0;

	const bool is_code = take_words(&rest, "Code");

	if (!is_code && !take_words(&rest, "Data") && !take_words(&rest, "Tls"))
		return take_words(&rest, "--") || take_words(&rest, "??");
	if (is_code && reader->table->facts.has_thumb)
		address &= ~UINT64_C(1);
	placed_add(reader->table, address, size, name)->is_code = is_code;
	return name.length > 0;
}

static bool
read_row(struct reader *reader, struct text line)
{
	const char *const number = text_find(line, " 0x");
	const struct text waiting = reader->waiting;
	struct text rest = line;
	uint64_t address;

	reader->waiting = text_of("");
	if (reader->part == PLACEMENT && text_starts(line, "\"")) {
		rest = text_after(line, 1);
		(void)text_split(&rest, '"', &reader->group);
		reader->follows_row = false;
		return true;
	}
	if (number == nullptr) {
		reader->waiting = text_trim(line);
		return true;
	}
	rest = text_after(line, (size_t)(number - line.bytes));

	const struct text name = text_trim((struct text){ line.bytes, line.length - rest.length });

	/* The directives of the linker's script hold numbers too. */
	if (indent_of(line) == 0 && reader->part == PLACEMENT)
		return true;
	if (!take_number(&rest, &address))
		return reader->part == PLACEMENT;
	if (reader->part == ENTRIES)
		return read_entry(reader, name.length > 0 ? name : waiting, address, rest);
	return read_placement(reader, name, waiting, address, rest);
}

static bool
read_line(struct reader *reader, struct text line)
{
	struct text rest = line;
	uint64_t number;

	if (text_is(line, "*** PLACEMENT SUMMARY")) {
		reader->part = PLACEMENT;
	} else if (text_is(line, "*** ENTRY LIST")) {
		reader->part = ENTRIES;
	} else if (text_starts(line, "*** ") || text_is(line, "Unused ranges:")) {
		reader->part = OTHER;
	} else if (text_starts(line, "#")) {
		if (text_find(line, "IAR ELF Linker") != nullptr)
			reader->table->facts.has_thumb = text_find(line, " for ARM") != nullptr ||
				text_find(line, " for Arm") != nullptr;
	} else if (parse_key(take_word(&rest), &number) && take_words(&rest, "=")) {
		numbered_define(&reader->key, number, text_trim(rest));
	} else if (text_find(line, " bytes of read") != nullptr || text_starts(line, "Errors: ")) {
		reader->has_totals = true;
	} else if (reader->part != OTHER) {
		return read_row(reader, line);
	}
	return true;
}

/* An object's number stands for its archive, or else for a folder. */
static void
resolve_objects(const struct reader *reader)
{
	const struct sym_image *const image = &reader->table->image;
	uint64_t number;

	for (size_t i = 0; i < image->inputs.count; i++) {
		struct sym_input *const input = &image->inputs.at[i];
		struct text object = input->object;

		input->archive = text_of("");
		if (!parse_key(take_last_word(&object), &number))
			continue;

		const struct text place = numbered_find(&reader->key, number);

		input->object = object;
		if (text_ends(place, ".a") || text_ends(place, ".lib"))
			input->archive = place;
		else if (place.length == 0)
			input->archive = (struct text){};
	}
}

static bool
read_iar(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table, .waiting = text_of("") };

	table->facts.address_digits = 8;
	numbered_init(&reader.key);
	while (scan_next(&scan))
		if (!read_line(&reader, scan.line))
			scan_reject(&scan);
	(void)scan_takes_last(&scan, "Warnings: ");
	scan_finish(&scan, !reader.has_totals);
	resolve_objects(&reader);
	placed_finish(table);
	/* Entries are listed by name, so a cut loses symbols that would have ended any label. */
	if (scan.is_cut)
		placed_shorten_labels(table, table->entry_count);
	table_free(&reader.key);
	return true;
}

const struct sym_format sym_format_iar = { recognises, read_iar };
