/* The addresses of an entry: section 2.17 of the DWARF standard. */
#pragma once

#include "sym/formats/elf/dwarf/unit.h"

struct dwarf_ranges {
	const struct dwarf_unit *unit;
	struct elf_bytes list;
	uint64_t base;
	struct range range; /* the one at hand */
	bool is_single;
};

struct dwarf_ranges dwarf_ranges_of(const struct dwarf_unit *, const struct dwarf_entry *);

/* Returns false at the end. Damage is reported. */
[[nodiscard]] bool dwarf_next_range(struct dwarf_ranges *);
