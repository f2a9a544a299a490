/* Find out what a process has mapped where it is about to run code, and record it. */
#pragma once

#include "record/timeline.h"

struct rec_mappings {
	/* For the caller to fill in. */
	struct rec_timeline *timeline;
	const char *program_path;

	bool knows_program;
	struct range program_range; /* which every process has, until one unmaps any of it */
};

struct rec_mapping {
	struct range range; /* in the guest's addresses */
	bool is_file;
};

/* A host address less the guest's is the base. If nothing can be found, the range is a page. */
struct rec_mapping rec_mappings_locate(
	struct rec_mappings *, uint32_t tid, uint64_t address, uint64_t guest_base);

void rec_mappings_unmap(struct rec_mappings *, struct range);
