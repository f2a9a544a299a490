/* How a program lies in memory, as the readers in sym/formats/ tell it. runs.h is the result. */
#pragma once

#include "base/rangemap.h"
#include "base/selection.h"

struct sym_table;

/* What bytes that have no symbol are. */
enum sym_content {
	SYM_UNTOLD,
	SYM_LITERALS,
	SYM_PADDING,
	SYM_RESERVED,     /* room that the linker script asks for, such as a stack */
	SYM_INITIALISERS, /* the stored form of variables, which start-up code unpacks */
};

/* The part of a section that one object file gave. Texts must last as long as the table. */
struct sym_input {
	struct range range;
	struct text name;
	struct text object;  /* empty for the linker's own bytes, NULL bytes if unknown */
	struct text archive; /* or empty */
	struct text owner;   /* the one symbol that it holds, if its name tells */
	enum sym_content content;
	bool is_code;
};

struct sym_section {
	struct range range;
	uint64_t load_address; /* NUMBER_NONE if its bytes are not stored as they are */
	struct text name;      /* NULL bytes if unknown */
	struct text region;    /* the same */
	struct text bytes;     /* where the file has them */
	uint64_t alignment;    /* 0 if unknown */
	bool in_flash;
	bool in_ram;
	bool is_apart;   /* its addresses are of another kind than those of the symbols */
	bool is_unknown; /* its address is not told, and the range stands in for it */
	size_t first_input, input_count;
};

struct sym_variable {
	uint64_t address;
	uint32_t file; /* its id in lines.h */
};

/* All zeros is an empty one. */
struct sym_image {
	VEC(struct sym_section) sections;
	VEC(struct sym_input) inputs; /* those of a section stand together, in order of address */
	VEC(struct sym_variable) variables; /* from DWARF, in order of address */
	bool is_cut;
	bool has_only_symbols;    /* each section is just a symbol, and they may overlap */
	bool has_pages;           /* sections that share an address are in different memories */
	struct sym_table *linked; /* the ELF file that the map names and agrees with, or NULL */
};

void sym_image_free(struct sym_image *);

/* The section lasts until the next is added. Inputs go to the last one. */
struct sym_section *sym_add_section(struct sym_table *, struct sym_section);
void sym_add_input(struct sym_table *, struct sym_input);

/* For a list that knows nothing but symbols. Does nothing unless the image is wanted. */
void sym_add_symbol_section(struct sym_table *, struct range, bool in_flash, bool in_ram);

/* Set the object and the archive from "ARCHIVE(OBJECT)" or "OBJECT". */
void sym_input_set_file(struct sym_input *, struct text file);

/* From an address to the index of its input. */
void sym_map_inputs(const struct sym_image *, struct range_map *);

/* Code and constants that are copied from their load address take up RAM too. */
void sym_mark_copied_sections(struct sym_image *);

/* Call once all sections are added. */
void sym_doubt_overlays(struct sym_table *);

/* Add the sections of a table that was read from an ELF file. Returns why not, or NULL. */
const char *sym_add_elf_sections(struct sym_table *);
