#include "sym/formats/elf/dwarf/ranges.h"

#include <dwarf.h>

/* A split unit is not linked, so all its addresses are with its skeleton. */
static const struct dwarf_unit *
linked_unit(const struct dwarf_unit *unit)
{
	return unit->skeleton != nullptr ? unit->skeleton : unit;
}

static uint64_t
indexed_address(const struct dwarf_unit *unit, uint64_t index)
{
	unit = linked_unit(unit);
	return dwarf_table_item(unit->file, DWARF_ADDR,
		unit->addr_base + index * unit->sizes.address, unit->sizes.address);
}

static bool
is_indexed(unsigned form)
{
	return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
		(form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static uint64_t
address_of(const struct dwarf_unit *unit, struct dwarf_value value)
{
	return is_indexed(value.form) ? indexed_address(unit, value.number) : value.number;
}

static struct elf_bytes
list_of(const struct dwarf_unit *unit, struct dwarf_value value)
{
	if (unit->sizes.version < 5)
		return dwarf_bytes(linked_unit(unit)->file, DWARF_RANGES,
			value.number +
				(unit->skeleton != nullptr ? unit->skeleton->split_ranges_base :
							     0));
	if (value.form == DW_FORM_rnglistx)
		value.number = unit->rnglists_base +
			dwarf_table_item(unit->file, DWARF_RNGLISTS,
				unit->rnglists_base + value.number * unit->sizes.offset,
				unit->sizes.offset);
	else
		value.number += unit->rnglists_offset;
	return dwarf_bytes(unit->file, DWARF_RNGLISTS, value.number);
}

struct dwarf_ranges
dwarf_ranges_of(const struct dwarf_unit *unit, const struct dwarf_entry *entry)
{
	struct dwarf_ranges ranges = {};

	if (dwarf_has(entry, AT_RANGES)) {
		ranges.unit = unit;
		ranges.list = list_of(unit, entry->values[AT_RANGES]);
		ranges.base = address_of(unit, linked_unit(unit)->low_pc);
	} else if (dwarf_has(entry, AT_LOW_PC) && dwarf_has(entry, AT_HIGH_PC)) {
		const struct dwarf_value high = entry->values[AT_HIGH_PC];
		const bool is_size = high.form != DW_FORM_addr && !is_indexed(high.form);

		ranges.range.from = address_of(unit, entry->values[AT_LOW_PC]);
		ranges.range.to = address_of(unit, high) + (is_size ? ranges.range.from : 0);
		ranges.is_single = true;
	}
	return ranges;
}

static bool
next_pair(struct dwarf_ranges *ranges)
{
	const unsigned size = ranges->unit->sizes.address;

	for (;;) {
		const uint64_t from = bytes_number(&ranges->list, size);
		const uint64_t to = bytes_number(&ranges->list, size);

		ranges->range = (struct range){ ranges->base + from, ranges->base + to };
		if (from != (size < 8 ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX))
			return from != 0 || to != 0;
		ranges->base = to;
	}
}

static uint64_t
take_address(struct dwarf_ranges *ranges, bool is_index)
{
	return is_index ? indexed_address(ranges->unit, bytes_uleb128(&ranges->list)) :
			  bytes_number(&ranges->list, ranges->unit->sizes.address);
}

static bool
next_list_entry(struct dwarf_ranges *ranges)
{
	struct range *const range = &ranges->range;

	for (;;) {
		const uint8_t kind = bytes_byte(&ranges->list);

		switch (kind) {
		case DW_RLE_end_of_list:
			return false;
		case DW_RLE_base_addressx:
		case DW_RLE_base_address:
			ranges->base = take_address(ranges, kind == DW_RLE_base_addressx);
			break;
		case DW_RLE_offset_pair:
			range->from = ranges->base + bytes_uleb128(&ranges->list);
			range->to = ranges->base + bytes_uleb128(&ranges->list);
			return true;
		case DW_RLE_startx_endx:
		case DW_RLE_start_end:
			range->from = take_address(ranges, kind == DW_RLE_startx_endx);
			range->to = take_address(ranges, kind == DW_RLE_startx_endx);
			return true;
		case DW_RLE_startx_length:
		case DW_RLE_start_length:
			range->from = take_address(ranges, kind == DW_RLE_startx_length);
			range->to = range->from + bytes_uleb128(&ranges->list);
			return true;
		default:
			bytes_fail(&ranges->list);
		}
	}
}

bool
dwarf_next_range(struct dwarf_ranges *ranges)
{
	if (ranges->unit == nullptr) {
		const bool has_one = ranges->is_single;

		ranges->is_single = false;
		return has_one;
	}

	const bool has_next = ranges->unit->sizes.version < 5 ? next_pair(ranges) :
								next_list_entry(ranges);

	if (ranges->list.has_failed)
		dwarf_complain(ranges->unit->file, "a list of ranges is damaged");
	return has_next && !ranges->list.has_failed;
}
