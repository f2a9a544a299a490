/* What the trace readers need to know about the recorded processor and system. */
#pragma once

#include "base/selection.h"

struct qt_isa {
	struct text name;
	unsigned word_size; /* in bytes; instructions are counted in these words */
};

/* Code that belongs to no file. */
struct qt_fixed_range {
	struct range range;
	struct text object;
	struct text symbol;
};

/* Where the processor goes on an exception. */
struct qt_vector {
	uint64_t address;
	const char *kind;
};

struct qt_target {
	unsigned address_digits;
	unsigned elf_machine;
	uint64_t kernel_start; /* the kernel and its modules lie from here up */
	const struct qt_fixed_range *fixed_ranges;
	size_t fixed_range_count;
	const struct qt_vector *vectors;
	size_t vector_count;
};

/* 32-bit ARM Linux, as the Android emulator ran it. */
extern const struct qt_target qt_target_arm;
extern const struct qt_isa qt_isa_arm;
extern const struct qt_isa qt_isa_thumb;
