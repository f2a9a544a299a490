/* What the maps of the ELF linkers share: the meaning of section names, and of script lines. */
#pragma once

#include "sym/formats/format.h"

/* The output sections so far. All zeros before the first. */
struct output_sections {
	bool is_loaded;   /* the last one */
	bool is_in_image; /* the last one, which .tbss is without being loaded */
	bool has_zeros;
	bool has_link_base;
	bool has_name_table; /* .shstrtab, which gold and LLD list at the end */
};

/* Unless the link base is known, the first section that takes up memory gives it. */
void sections_begin(struct output_sections *, struct sym_table *, struct text name, struct range,
	uint64_t load_address);

/* Add an input to the last output section, if the image is wanted. */
void sections_add_input(const struct output_sections *, struct sym_table *, struct range,
	struct text name, struct text file);
struct sym_input section_input(struct range, struct text name, struct text file);

/* LLD and its kin write an input as FILE:(NAME), and tell the kinds of rows by these indents. */
[[nodiscard]] bool split_input_name(struct text, struct text *file, struct text *name);
constexpr size_t LLD_INPUT_INDENT = 8;
constexpr size_t LLD_SYMBOL_INDENT = 16;

/* The length of the first of the prefixes that a name has, or 0. The list ends in NULL. */
size_t match_prefix(struct text name, const char *const prefixes[]);

/* Strings and constants that have no names. */
bool section_holds_literals(struct text name);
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
