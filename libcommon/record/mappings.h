/* Find out what a process has mapped where it is about to run code, and record it. */
#pragma once

#include "record/timeline.h"

struct rec_mapping {
	struct range range; /* in the guest's addresses */
	bool is_file;
};

/* A host address less the guest's is the base. If nothing can be found, the range is a page. */
struct rec_mapping rec_record_mapping(
	struct rec_timeline *, uint32_t pid, uint64_t address, uint64_t guest_base);

/* Readers take the first file that is mapped for the program, but its loader runs before it.
 * Returns the range that is recorded. */
struct range rec_record_program(
	struct rec_timeline *, uint32_t pid, const char *path, uint64_t guest_base);
