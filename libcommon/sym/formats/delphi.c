/*
 * The maps of Delphi and Borland. Their parts list segments, then the units in them, then symbols:
 *
 *	SEGMENT:START LENGTH name class
 *	SEGMENT:OFFSET LENGTH C=class S=segment G=group M=unit ...
 *	SEGMENT:OFFSET name
 */
#include "sym/formats/segmented.h"

/* Delphi 7 gives no addresses. By default its code, segment 1, is a page into an image at this. */
constexpr int DEFAULT_BASE = 0x400000;
constexpr size_t HEADERS_SIZE = 0x1000;

enum part { SEGMENTS, UNITS, SYMBOLS };

struct reader {
	struct segmented map;
	enum part part;
	bool lacks_addresses;
};

static bool
recognises(struct text content)
{
	struct scan scan = scan_text(content);

	return scan_next(&scan) && take_words(&scan.line, "Start Length Name Class");
}

static bool
read_segment(struct reader *reader, uint64_t start, struct text rest)
{
	const uint64_t place = start >> 32 << 32;
	const bool is_first = start >> 32 == 1;
	uint64_t address = (uint32_t)start;
	uint64_t length;

	if (!take_length(&rest, &length))
		return false;
	segmented_add_section(&reader->map, place, length, rest);
	if (is_first) {
		reader->lacks_addresses = address == 0;
		address = address != 0 ? address : DEFAULT_BASE + HEADERS_SIZE;
		reader->map.table->facts.link_base = address - min_u64(address, HEADERS_SIZE);
	}
	if (is_first || (!reader->lacks_addresses && !text_ends(rest, "TLS"))) {
		segmented_set_base(&reader->map, place, address);
		segmented_add_row(&reader->map, place, length, 0, text_ends(rest, "CODE"));
	}
	return true;
}

static bool
read_unit(struct reader *reader, uint64_t place, struct text rest)
{
	uint32_t object = 0;
	bool is_code = false;
	uint64_t length;

	if (!take_length(&rest, &length))
		return false;
	while (rest.length > 0) {
		const struct text word = take_word(&rest);

		is_code |= text_starts(word, "C=") && text_ends(word, "CODE");
		if (text_starts(word, "M="))
			object = sym_add_object(reader->map.table, text_after(word, 2));
	}
	segmented_add_row(&reader->map, place, length, object, is_code);
	return true;
}

/* Each is listed twice, by name and by value; aliases of one name count as one. */
static bool
read_symbol(struct reader *reader, uint64_t place, struct text rest)
{
	uint64_t address;

	if ((uint32_t)place < WRAPPED_OFFSETS && segmented_address(&reader->map, place, &address))
		(void)segmented_add_symbol(&reader->map, place, address, text_trim(rest));
	return rest.length > 0;
}

static void
read_heading(struct reader *reader, struct text rest)
{
	if (take_words(&rest, "Detailed map of segments"))
		reader->part = UNITS;
	else if (take_words(&rest, "Address Publics by"))
		reader->part = SYMBOLS;
	else
		segmented_read_lines(&reader->map, rest);
}

static bool
read_delphi(struct sym_table *table)
{
	static bool (*const read_row[])(struct reader *, uint64_t place, struct text rest) = {
		[SEGMENTS] = read_segment,
		[UNITS] = read_unit,
		[SYMBOLS] = read_symbol,
	};
	struct scan scan = scan_table(table);
	struct reader reader = { .map.table = table };
	uint64_t place;

	table->facts.address_digits = 8;
	while (scan_next(&scan)) {
		struct text rest = scan.line;

		if (!take_place(&rest, &place))
			read_heading(&reader, scan.line);
		else if (!read_row[reader.part](&reader, place, rest))
			scan_reject(&scan);
	}
	(void)scan_takes_last(&scan, "Program entry point");
	scan_finish(&scan, false);
	segmented_place_sections(&reader.map);
	segmented_free(&reader.map);
	return true;
}

const struct sym_format sym_format_delphi = { recognises, read_delphi };
