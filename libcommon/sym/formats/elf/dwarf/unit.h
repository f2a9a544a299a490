/* The units of .debug_info, and their entries: sections 7.5 and 2.17 of the DWARF standard. */
#pragma once

#include "sym/formats/elf/dwarf/file.h"

/* The attributes that are of use here. */
enum dwarf_attribute {
	AT_NAME,
	AT_LINKAGE_NAME,
	AT_ORIGIN, /* the abstract origin, or else the specification */
	AT_LOW_PC,
	AT_HIGH_PC,
	AT_RANGES,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_DECL_FILE,
	AT_LOCATION,
	AT_STMT_LIST,
	AT_COMP_DIR,
	AT_STR_OFFSETS_BASE,
	AT_ADDR_BASE,
	AT_RNGLISTS_BASE,
	AT_SPLIT_RANGES_BASE,
	AT_DWO_NAME,
	AT_DWO_ID,
	AT_OTHER
};

struct dwarf_value {
	union {
		uint64_t number;
		const char *string; /* for DW_FORM_string; or a short block, from its length on */
	};
	unsigned form;
};

struct dwarf_entry {
	unsigned tag;
	bool has_children;
	uint32_t present; /* a bit for each attribute */
	struct dwarf_value values[AT_OTHER + 1];
};

/* What the sizes of values depend on. */
struct dwarf_sizes {
	uint8_t version, offset, address;
};

struct dwarf_unit {
	uint64_t offset; /* in .debug_info */
	const char *start;
	struct dwarf_file *file;
	struct elf_bytes entries;
	struct dwarf_sizes sizes;
	uint8_t type;
	uint64_t abbreviations_offset;
	struct abbreviations *abbreviations;
	uint64_t id; /* that a skeleton shares with its split unit */

	/* From its first entry, once that has been read. */
	struct dwarf_value low_pc;
	uint64_t str_offsets_base, addr_base, rnglists_base, split_ranges_base;

	/* Of a split unit. */
	const struct dwarf_unit *skeleton;
	uint64_t rnglists_offset; /* where its part of a package's section starts */
};

/* Read a unit's header, and move past the unit. */
[[nodiscard]] bool dwarf_read_unit(struct dwarf_file *, struct elf_bytes *, struct dwarf_unit *);

/* Fill in file->units. Damage is reported. */
void dwarf_list_units(struct dwarf_file *);
void dwarf_free_units(struct dwarf_file *);

/* Read a unit's first entry, before any other. Gives the bytes after it, which may have failed. */
struct elf_bytes dwarf_read_root(struct dwarf_unit *, struct dwarf_entry *);

/* A pass over the entries after the first. Only rest need be set. */
struct dwarf_walk {
	struct elf_bytes rest;
	bool wants_variables; /* those that have a location, in place of code */
	int64_t depth, next_depth;
	int64_t lowest_depth; /* on the way from the entry before */
	uint64_t reference;   /* the entry's offset in .debug_info */
};

/* The next inlined call or function with addresses. False at the end, or if rest has failed. */
[[nodiscard]] bool dwarf_next_code(
	const struct dwarf_unit *, struct dwarf_walk *, struct dwarf_entry *);

/* Replace an entry by its origin. Returns false if it has none in this unit. */
[[nodiscard]] bool dwarf_read_local_origin(const struct dwarf_unit *, struct dwarf_entry *);

struct dwarf_value dwarf_read_value(struct elf_bytes *, unsigned form, struct dwarf_sizes);

/* NULL bytes if it cannot be had. */
struct text dwarf_string(const struct dwarf_unit *, struct dwarf_value);

/* The name of the function that an entry is of, mangled if possible. NULL bytes if it has none. */
struct text dwarf_function_name(const struct dwarf_unit *, uint64_t offset);

static inline bool
dwarf_has(const struct dwarf_entry *entry, enum dwarf_attribute attribute)
{
	return entry->present >> attribute & 1;
}

static inline uint64_t
dwarf_number(const struct dwarf_entry *entry, enum dwarf_attribute attribute, uint64_t if_absent)
{
	return dwarf_has(entry, attribute) ? entry->values[attribute].number : if_absent;
}
