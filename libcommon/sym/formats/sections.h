/* What the maps of the ELF linkers share: the meaning of section names, and of script lines. */
#pragma once

#include "sym/formats/format.h"

/* The output sections so far. All zeros before the first. */
struct output_sections {
	bool is_loaded; /* the last one */
	bool has_link_base;
	bool has_name_table; /* .shstrtab, which gold and LLD list at the end */
};

/* Unless the link base is known, the first section that takes up memory gives it. */
void sections_begin(struct output_sections *, struct sym_table *, struct text name, struct range);

bool section_is_code(struct text name);

/* The function or variable that has a section to itself, as in ".text.main". Empty if none has. */
struct text section_owner(struct text name);

/* Whether a row is a line of the linker script, such as "_end = .", and so no symbol. */
bool is_assignment(struct text);

/* A program is loaded from the start of the page that holds its first section. */
static inline uint64_t
page_of(uint64_t address)
{
	return address & ~UINT64_C(0xfff);
}
