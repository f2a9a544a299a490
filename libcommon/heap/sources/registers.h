/* The general registers of each processor, in the order of NT_PRSTATUS. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct register_set {
	unsigned machine; /* as in ELF */
	unsigned pc, stack_pointer, frame_pointer;
	unsigned link; /* that a call leaves its return address in, or 0 */
	unsigned dwarf_count;
	const uint8_t *by_dwarf_number; /* NULL if the numbers are the same */
	const char *names;              /* with a space between them */
};

/* NULL if the machine is not known. */
const struct register_set *register_set_of(unsigned machine);
