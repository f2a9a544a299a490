/*
 * Run a DWARF line program, one sequence at a time. libdw can do this too, but it sorts the rows of
 * all sequences together. Those of discarded functions start at address 0, so in firmware and
 * small libraries they would be mixed in with the rows of real code.
 */
#pragma once

#include "base/compiler.h"
#include "base/selection.h"

struct dwarf_row {

	struct range range;
	uint64_t file; /* its number in the unit's table */
	uint32_t line;
};

/* The rows follow one another without gaps, and there is at least one. */
typedef void dwarf_sequence_visitor(void *argument, const struct dwarf_row rows[], size_t count);

/* The program is at the start of the text. Returns false if it is damaged. */
[[nodiscard]] bool dwarf_run_lines(
	struct text program, bool is_big_endian, dwarf_sequence_visitor *, void *argument);
