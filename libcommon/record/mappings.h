/* Find out what a process has mapped where it is about to run code, and record it. */
#pragma once

#include "record/timeline.h"

/* A program, in the process that started it and in those that were forked from that. */
struct rec_image {
	char *path;
	bool is_recorded;
	struct range range; /* which every process has, until one unmaps any of it */
};

struct rec_mappings {
	struct rec_timeline *timeline;
	struct rec_names *names;
	struct rec_image *image;
};

struct rec_mapping {
	struct range range; /* in the guest's addresses */
	bool is_file;
};

/* A host address less the guest's is the base. If nothing can be found, the range is a page. */
struct rec_mapping rec_mappings_locate(
	struct rec_mappings *, uint32_t tid, uint64_t address, uint64_t guest_base);

void rec_mappings_unmap(struct rec_mappings *, struct range);
