/*
 * How a symbol format plugs in: a file here that defines a struct sym_format, and a line in the
 * list in sym/open.c. The reader adds entries in any order; sorting, aliases and ends are worked
 * out for it. formats/scan.h helps with text, and sym/line_table.h takes files and lines,
 * and sym/image/image.h the sections.
 */
#pragma once

#include "sym/table.h"

struct sym_format {
	bool (*recognises)(struct text content);
	/* Read table->mapped. Reports what is wrong, and returns false if nothing is of use. */
	bool (*read)(struct sym_table *);
};

extern const struct sym_format sym_format_armlink, sym_format_breakpad, sym_format_delphi,
	sym_format_elf, sym_format_gnu, sym_format_iar, sym_format_ld64, sym_format_lld,
	sym_format_msvc, sym_format_nm, sym_format_perf, sym_format_ti, sym_format_wasm;

void sym_reserve_entries(struct sym_table *, size_t count);

/* The entry is for the caller to complete, and lasts until the next is added. */
struct sym_entry *sym_add(
	struct sym_table *, uint64_t start, uint64_t end, enum sym_reach, struct text name);

/*
 * Note that an entry is in a part of the program, such as a section or a kernel module. If its end
 * is 0 it reaches the last entry of that part at most, and that one covers only its own address.
 */
void sym_add_to_part(struct sym_table *, struct sym_entry *, struct text part);

/* The id of an object file's name, for an entry. */
uint32_t sym_add_object(struct sym_table *, struct text name);

void sym_add_code(struct sym_table *, struct range);
void sym_add_segment(struct sym_table *, struct sym_segment);

/* start + size, held below the end of the address space. */
static inline uint64_t
sym_end_of(uint64_t start, uint64_t size)
{
	return start + min_u64(size, UINT64_MAX - start);
}

/* $a, $t, $d and $x, perhaps with a suffix, only mark where each kind of code or data begins. */
static inline bool
sym_is_mapping_name(struct text name)
{
	return name.length >= 2 && name.bytes[0] == '$' &&
		text_has(text_of("atdx"), name.bytes[1]) &&
		(name.length == 2 || name.bytes[2] == '.' || text_starts(name, "$xrv"));
}
