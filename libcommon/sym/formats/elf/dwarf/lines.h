/* A unit's line program and its table of files: section 6.2 of the DWARF standard. */
#pragma once

#include "sym/formats/elf/dwarf/unit.h"

struct dwarf_path {
	struct dwarf_value name;
	uint64_t directory;
	uint32_t id; /* in the symbol table, or 0 until it is used */
};

struct dwarf_lines {
	const struct dwarf_unit *unit;
	struct dwarf_sizes sizes;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	struct text operand_counts;
	VEC(struct dwarf_path) directories;
	VEC(struct dwarf_path) files;
	struct elf_bytes opcodes;
};

struct dwarf_row {
	struct range range;
	uint32_t file; /* its number in the unit's table */
	uint32_t line;
};

/* The rows follow one another without gaps, and there is at least one. */
typedef void dwarf_sequence_visitor(void *argument, const struct dwarf_row rows[], size_t count);

/* Read the header of the unit with this first entry. Damage is reported; close it either way. */
[[nodiscard]] bool dwarf_lines_open(
	struct dwarf_lines *, const struct dwarf_unit *, const struct dwarf_entry *root);
void dwarf_lines_close(struct dwarf_lines *);

/* A file's id in the symbol table, or 0 if it is unknown. */
uint32_t dwarf_file_id(struct dwarf_lines *, uint64_t number);

/* Sequences are kept apart, since those of discarded functions lie over real code at address 0. */
void dwarf_run_lines(const struct dwarf_lines *, dwarf_sequence_visitor *, void *argument);
