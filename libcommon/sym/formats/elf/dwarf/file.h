/* The DWARF sections of one ELF file, each unpacked and relocated when it is first needed. */
#pragma once

#include <pthread.h>

#include "sym/elf_file.h"
#include "sym/formats/elf/bytes.h"
#include "sym/table.h"

enum dwarf_section_kind {
	DWARF_INFO,
	DWARF_ABBREV,
	DWARF_STR,
	DWARF_STR_OFFSETS,
	DWARF_LINE,
	DWARF_LINE_STR,
	DWARF_ADDR,
	DWARF_RANGES,
	DWARF_RNGLISTS,
	DWARF_ARANGES,
	DWARF_CU_INDEX,
	DWARF_SECTION_KINDS
};

struct dwarf_section {
	const struct mapped_file *mapped;
	Elf_Scn *source;
	struct text packed;
	unsigned packing; /* an ELFCOMPRESS_ number, or 0 */
	struct text content;
	char *pages; /* if the content is a copy */
	bool is_ready, is_damaged, has_thread;
	pthread_t thread;
};

struct dwarf_file {
	struct sym_table *table;
	const struct elf_file *elf;
	bool is_big_endian;
	bool has_complained;
	struct dwarf_section sections[DWARF_SECTION_KINDS];
	struct dwarf_file *shared; /* where dwz has moved what several files have in common */

	/* For unit.c. */
	VEC(struct dwarf_unit) units;
	bool has_listed_units;
	struct table abbreviations; /* by their offset */
};

/* NULL if there is no such section with content. */
Elf_Scn *dwarf_find_section(const struct elf_file *, enum dwarf_section_kind, bool is_split);

/* The sections of a split file have names that end in .dwo. */
void dwarf_file_open(
	struct dwarf_file *, struct sym_table *, const struct elf_file *, bool is_split);
void dwarf_file_close(struct dwarf_file *);

/* Start unpacking a section on another thread, if that is worth it. */
void dwarf_prefetch(struct dwarf_file *, enum dwarf_section_kind);

/* The slow half of dwarf_content. */
void dwarf_load(struct dwarf_file *, enum dwarf_section_kind);

/* Only the first complaint about a file is reported. */
void dwarf_complain(struct dwarf_file *, const char *why);

/* Empty if the section is absent or damaged. */
static inline struct text
dwarf_content(struct dwarf_file *file, enum dwarf_section_kind kind)
{
	if (unlikely(!file->sections[kind].is_ready))
		dwarf_load(file, kind);
	return file->sections[kind].content;
}

static inline struct elf_bytes
dwarf_bytes(struct dwarf_file *file, enum dwarf_section_kind kind, uint64_t offset)
{
	return bytes_from(dwarf_content(file, kind), offset, file->is_big_endian);
}

/* A number from a section that is an array of them, or UINT64_MAX. */
static inline uint64_t
dwarf_table_item(
	struct dwarf_file *file, enum dwarf_section_kind kind, uint64_t offset, unsigned size)
{
	struct elf_bytes bytes = dwarf_bytes(file, kind, offset);
	const uint64_t number = bytes_number(&bytes, size);

	if (bytes.has_failed)
		dwarf_complain(file, "an index leads outside its section");
	return bytes.has_failed ? UINT64_MAX : number;
}
