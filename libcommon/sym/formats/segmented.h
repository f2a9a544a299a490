/*
 * What the maps of the Microsoft and Borland linkers share: places written as SEGMENT:OFFSET. Here
 * a place has the segment in its high 32 bits, and the offset in the low.
 */
#pragma once

#include "sym/formats/scan.h"

/* Discarded symbols and thread-local ones are listed with offsets from here up. */
constexpr uint32_t WRAPPED_OFFSETS = 0x80000000;

/* A run of a segment that a symbol inside it cannot outlast. */
struct segmented_row {
	uint64_t end;
	uint32_t object;
	bool is_code;
};

/* Set the table, and leave the rest 0. */
struct segmented {
	struct sym_table *table;
	uint64_t *bases; /* by segment; 0 if unknown */
	size_t base_count;

	struct segmented_row *rows;
	size_t row_count, row_capacity;
	struct range_list row_ranges;
	struct range_map row_map;

	uint32_t source_file; /* of the lines that are being listed, or 0 */
};

[[nodiscard]] bool take_place(struct text *rest, uint64_t *place);

/* A length in hex, perhaps with an H after it. */
[[nodiscard]] bool take_length(struct text *rest, uint64_t *length);

void segmented_free(struct segmented *);
void segmented_set_base(struct segmented *, uint64_t place, uint64_t address_of_place);

/* Returns false if the segment's base is unknown. */
[[nodiscard]] bool segmented_address(const struct segmented *, uint64_t place, uint64_t *address);

/* Rows may lie inside earlier ones. All must be added before the first symbol. */
void segmented_add_row(
	struct segmented *, uint64_t place, uint64_t length, uint32_t object, bool is_code);

/* Add "NAME CLASS" to the image. Its address follows once the segments' bases are known. */
void segmented_add_section(struct segmented *, uint64_t place, uint64_t length, struct text);
void segmented_place_sections(const struct segmented *);

/* It ends with its row, or else at the next symbol of its segment. */
struct sym_entry *segmented_add_symbol(
	struct segmented *, uint64_t place, uint64_t address, struct text name);

/* Read a heading "Line numbers for ...", or the pairs under it. Any other line is ignored. */
void segmented_read_lines(struct segmented *, struct text line);
