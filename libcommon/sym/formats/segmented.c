#include "sym/formats/segmented.h"

#include <stdlib.h>

#include "base/memory.h"
#include "sym/formats/storage.h"
#include "sym/line_table.h"

bool
take_place(struct text *rest, uint64_t *place)
{
	const struct text word = take_word(rest);
	uint64_t segment;
	uint64_t offset;

	if (word.length < 6 || word.bytes[4] != ':' ||
		!parse_hex((struct text){ word.bytes, 4 }, &segment) ||
		!parse_hex(text_after(word, 5), &offset) || offset > UINT32_MAX)
		return false;
	*place = segment << 32 | offset;
	return true;
}

bool
take_length(struct text *rest, uint64_t *length)
{
	struct text word = take_word(rest);

	word.length -= text_ends(word, "H");
	return parse_hex(word, length) && *length <= UINT32_MAX;
}

void
segmented_free(struct segmented *map)
{
	free(map->bases);
	free(map->rows);
	free(map->row_ranges.ranges.at);
	range_map_free(&map->row_map);
}

void
segmented_set_base(struct segmented *map, uint64_t place, uint64_t address_of_place)
{
	const size_t segment = (size_t)(place >> 32);

	map->bases = grow_zeroed(map->bases, &map->base_count, segment + 1, sizeof(*map->bases));
	map->bases[segment] = address_of_place - (uint32_t)place;
}

bool
segmented_address(const struct segmented *map, uint64_t place, uint64_t *address)
{
	if (place >> 32 >= map->base_count || map->bases[place >> 32] == 0)
		return false;
	*address = map->bases[place >> 32] + (uint32_t)place;
	return true;
}

void
segmented_add_row(
	struct segmented *map, uint64_t place, uint64_t length, uint32_t object, bool is_code)
{
	const uint32_t index = (uint32_t)map->row_count++;

	map->rows = grow(map->rows, &map->row_capacity, map->row_count, sizeof(*map->rows));
	map->rows[index] = (struct segmented_row){ place + length, object, is_code };
	range_list_add(
		&map->row_ranges, (struct ranked_range){ place, place + length, index, index });
}

void
segmented_add_section(struct segmented *map, uint64_t place, uint64_t length, struct text rest)
{
	const struct text name = take_word(&rest);
	const struct text class = take_word(&rest);
	enum storage storage = text_is(class, "BSS") ? STORAGE_ZEROS : storage_of(name);

	if (storage == STORAGE_UNKNOWN && text_is(name, "DATA"))
		storage = STORAGE_VARIABLE;
	if (length > 0 && (map->table->options.flags & SYM_IMAGE))
		storage_apply(
			sym_add_section(map->table,
				(struct sym_section){ .range = { place, sym_end_of(place, length) },
					.name = name }),
			storage);
}

void
segmented_place_sections(const struct segmented *map)
{
	const struct sym_image *const image = &map->table->image;
	uint64_t address;

	for (size_t i = 0; i < image->sections.count; i++) {
		struct sym_section *const section = &image->sections.at[i];
		const uint64_t length = section->range.to - section->range.from;

		section->is_unknown = section->is_apart = !segmented_address(
			map, section->range.from, &address);
		if (!section->is_unknown)
			section->range = (struct range){ address, sym_end_of(address, length) };
		if (section->in_flash)
			section->load_address = section->is_unknown ? NUMBER_UNKNOWN : address;
	}
}

struct sym_entry *
segmented_add_symbol(struct segmented *map, uint64_t place, uint64_t address, struct text name)
{
	if (map->row_ranges.ranges.count > 0 && map->row_map.count == 0)
		range_map_build(&map->row_map, &map->row_ranges);

	const uint32_t index = range_map_find(&map->row_map, place);
	const uint64_t segment = place >> 32;
	struct sym_entry *const entry = sym_add(map->table, address, 0, SYM_TO_NEXT, name);

	if (index != RANGE_MAP_NONE) {
		entry->end = sym_end_of(address, map->rows[index].end - place);
		entry->object = map->rows[index].object;
		entry->is_code = map->rows[index].is_code;
	}
	sym_add_to_part(map->table, entry, table_number_key(&segment));
	return entry;
}

/* OBJECT(SOURCE) segment NAME, where both paths may hold parentheses. */
static struct text
source_of_heading(struct text heading)
{
	const char *const close = memrchr(heading.bytes, ')', heading.length);
	size_t depth = 0;

	for (const char *at = close; at != nullptr && at > heading.bytes; at--) {
		depth += *at == ')';
		if (*at == '(' && --depth == 0)
			return (struct text){ at + 1, (size_t)(close - at - 1) };
	}
	return text_of("");
}

void
segmented_read_lines(struct segmented *map, struct text line)
{
	struct sym_sources *const sources = map->table->sources;

	uint64_t place;
	uint64_t number;
	uint64_t address;

	if (take_words(&line, "Line numbers for")) {
		const struct text source = source_of_heading(line);

		map->source_file = sources != nullptr && source.length > 0 ?
			sym_add_file(sources, source) :
			0;
		return;
	}
	while (take_decimal(&line, &number) && take_place(&line, &place))
		if (sources != nullptr && segmented_address(map, place, &address))
			sym_add_line(sources, (struct range){ address, 0 },
				(struct sym_line){ map->source_file, (uint32_t)number });
}
