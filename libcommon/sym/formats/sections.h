/* What the maps of the ELF linkers share: the meaning of section names, and of script lines. */
#pragma once

#include "sym/formats/format.h"

/* Sections that are not loaded all start at 0, where they would collide with real code. */
bool section_is_loaded(struct text name, uint64_t address);

bool section_is_code(struct text name);

/* The function or variable that has a section to itself, as in ".text.main". Empty if none has. */
struct text section_owner(struct text name);

/* Whether a row is a line of the linker script, such as "_end = .", and so no symbol. */
bool is_assignment(struct text);

/* A program is loaded from the start of the page that holds its lowest section. */
static inline uint64_t
page_of(uint64_t address)
{
	return address & ~UINT64_C(0xfff);
}
