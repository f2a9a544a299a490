/*
 * Symbol lists: nm with or without -S, -C and -P, System.map and kallsyms.
 *
 *	ADDRESS [SIZE] LETTER name [TAB [module]]
 *	name LETTER ADDRESS [SIZE]
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/input.h"
#include "base/memory.h"
#include "base/table.h"
#include "sym/format.h"

enum { LINES_TO_RECOGNISE = 64 };

struct line {
	uint64_t address;
	uint64_t size; /* 0 if not given */
	char letter;
	struct text name;
	struct text module;
};

/* A symbol without a size ends at the next address, but never past the last one of its module. */
struct unsized {
	size_t entry;
	uint32_t module;
};

struct reader {
	struct sym_table *table;
	struct table last_addresses; /* by module */
	struct unsized *unsized;
	size_t unsized_count, unsized_capacity;
	bool has_code;
	bool has_addresses;
};

static struct text
take_word(struct text *rest)
{
	struct text word = { rest->bytes, 0 };

	while (word.length < rest->length && word.bytes[word.length] != ' ' &&
		word.bytes[word.length] != '\t')
		word.length++;
	*rest = text_trim(text_after(*rest, word.length));
	return word;
}

static bool
is_letter(struct text word)
{
	return word.length == 1 && (isalpha((unsigned char)word.bytes[0]) || word.bytes[0] == '?');
}

static bool
parse_bsd(struct text rest, struct line *line)
{
	/* Addresses are zero-padded, which tells them from the short names that start -P lines. */
	const struct text address = take_word(&rest);
	struct text word = take_word(&rest);

	if (address.length < 8 || !parse_hex(address, &line->address))
		return false;
	if (!is_letter(word)) {
		if (!parse_hex(word, &line->size))
			return false;
		word = take_word(&rest);
	}
	if (!is_letter(word) || rest.length == 0)
		return false;
	line->letter = word.bytes[0];
	(void)text_split(&rest, '\t', &line->name);
	line->module = rest;
	return true;
}

/* With -C the name may hold spaces, so it runs up to the first letter that only numbers follow. */
static bool
parse_posix(struct text text, struct line *line)
{
	struct text rest = text;

	(void)take_word(&rest);
	while (rest.length > 0) {
		const struct text word = take_word(&rest);
		struct text numbers = rest;

		if (!is_letter(word))
			continue;
		line->letter = word.bytes[0];
		line->name = text_trim(
			(struct text){ text.bytes, (size_t)(word.bytes - text.bytes) });
		line->size = 0;
		if (parse_hex(take_word(&numbers), &line->address) &&
			(numbers.length == 0 || parse_hex(numbers, &line->size)))
			return true;
	}
	return false;
}

static bool
parse_line(struct text text, struct line *line)
{
	*line = (struct line){ 0 };
	return parse_bsd(text, line) || parse_posix(text, line);
}

/* Undefined symbols have no address: "U name", or with -P "name U". */
static bool
is_undefined(struct text text)
{
	const bool letter_first = text.length > 2 && text.bytes[1] == ' ';
	const bool letter_last = text.length > 2 && text.bytes[text.length - 2] == ' ';

	return (letter_first && strchr("Uwv", text.bytes[0]) != NULL) ||
		(letter_last && strchr("Uwv", text.bytes[text.length - 1]) != NULL);
}

/* Most of the first lines must be symbols: one line of that shape can turn up in any text. */
static bool
recognises(struct text content)
{
	struct text rest = text_skip_bom(content);
	struct text text;
	struct line line;
	int symbols = 0;
	int others = 0;

	while (symbols + others < LINES_TO_RECOGNISE && text_split(&rest, '\n', &text)) {
		text = text_trim(text);
		if (parse_line(text, &line))
			symbols++;
		else if (text.length > 0 && !is_undefined(text))
			others++;
	}
	return symbols > others && input_foreign_kind(content) == NULL;
}

static void
add_line(struct reader *reader, const struct line *line)
{
	/* Absolute and debugging symbols are not places, and $a, $t and $d are not names. */
	if (strchr("aAN", line->letter) != NULL || text_starts(line->name, "$"))
		return;

	const bool is_code = strchr("tTwWi", line->letter) != NULL;
	const uint32_t module = table_intern(&reader->last_addresses, line->module);
	uint64_t *const last_address = table_value(&reader->last_addresses, module);

	*last_address = max_u64(*last_address, line->address);
	reader->has_code |= is_code;
	reader->has_addresses |= line->address != 0;
	if (is_code && line->size == 0) {
		reader->unsized = grow(reader->unsized, &reader->unsized_capacity,
			reader->unsized_count + 1, sizeof(*reader->unsized));
		reader->unsized[reader->unsized_count++] =
			(struct unsized){ reader->table->entry_count, module };
	}
	sym_add_entry(reader->table,
		&(struct sym_entry){
			.start = line->address,
			.end = line->address + min_u64(line->size, UINT64_MAX - line->address),
			.name = is_code ? line->name : text_of(""),
		});
}

static void
read_lines(struct reader *reader, const char *path, struct report *report)
{
	struct text rest = text_skip_bom(image_text(&reader->table->image));
	struct text text;
	struct line line;
	size_t first_bad = 0;
	size_t bad = 0;

	for (size_t number = 1; text_split(&rest, '\n', &text); number++) {
		if (rest.bytes == NULL && reader->table->image.is_cut)
			break;
		text = text_trim(text);
		if (parse_line(text, &line))
			add_line(reader, &line);
		else if (text.length > 0 && !is_undefined(text) && bad++ == 0)
			first_bad = number;
	}
	if (bad > 0)
		report_add(report, STATUS_DAMAGED, "%s: line %zu: not a symbol; %zu line%s skipped",
			path, first_bad, bad, plural(bad));
}

static bool
read_nm(struct sym_table *table, const char *path, struct report *report)
{
	struct reader reader = { .table = table };

	table_init(&reader.last_addresses, sizeof(uint64_t));
	read_lines(&reader, path, report);
	for (size_t i = 0; i < reader.unsized_count; i++) {
		struct sym_entry *const entry = &table->entries[reader.unsized[i].entry];
		const uint64_t *const last = table_value(
			&reader.last_addresses, reader.unsized[i].module);

		entry->end = max_u64(*last, entry->start + 1);
	}
	table_free(&reader.last_addresses);
	free(reader.unsized);

	if (!reader.has_code)
		report_add(report, STATUS_FAILED, "%s: the list has no code symbols", path);
	else if (!reader.has_addresses)
		report_add(report, STATUS_FAILED,
			"%s: every address is 0; kallsyms shows them only to root", path);
	return reader.has_code && reader.has_addresses;
}

const struct sym_format sym_format_nm = { recognises, read_nm };
