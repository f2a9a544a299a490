/*
 * Run a DWARF line program, one sequence at a time. libdw can do this too, but it sorts the rows of
 * all sequences together. Those of discarded functions start at address 0, so in firmware and
 * small libraries they would be mixed in with the rows of real code.
 */
#pragma once

#include "base/compiler.h"
#include "base/selection.h"

struct dwarf_row {
	uint64_t sequence_start;
	struct range range;
	uint64_t file; /* its number in the unit's table */
	uint32_t line;
};

typedef void dwarf_row_visitor(void *argument, const struct dwarf_row *);

/* The program is at the start of the text. Returns false if it is damaged. */
bool dwarf_run_lines(struct text program, bool is_big_endian, dwarf_row_visitor *, void *argument)
	MUST_CHECK;
