/* The maps of the ELF linkers give no flags, so flash and RAM are told from names and addresses. */
#pragma once

#include "sym/formats/format.h"

enum storage { STORAGE_UNKNOWN, STORAGE_CONSTANT, STORAGE_VARIABLE, STORAGE_ZEROS };

/* A row of GNU ld's memory configuration. */
struct memory_region {
	struct range range;
	struct text name;
	struct text attributes;
};

enum storage storage_of(struct text section_name);

/* Set in_flash and in_ram of one section whose load address is as the map gives it. */
void storage_apply(struct sym_section *, enum storage);

/* Do so for all of them, once they have their inputs. */
void storage_infer(struct sym_image *);

/* The linked file knows which sections are stored and writable, where the map has only names. */
void storage_copy(const struct sym_image *map, const struct sym_image *file);

/* Give each section its region, which may know better than its name. */
void storage_place(struct sym_image *, const struct memory_region[], size_t count);
