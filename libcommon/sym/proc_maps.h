/* The text of /proc/PID/maps, smaps and smaps_rollup. */
#pragma once

#include "base/number.h"
#include "base/report.h"

/* A range of addresses, as the kernel describes it. */
struct sym_region {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset; /* NUMBER_NONE unless the name is a path */
	uint64_t inode;
	struct text name; /* as the text spells it; empty if the memory is anonymous */
	char perms[5];
	uint64_t rss, pss, dirty, swap; /* bytes; NUMBER_UNKNOWN without smaps */
};

/* One with nothing known of it but its place. */
struct sym_region sym_region_at(uint64_t start, uint64_t end);

/* Whether the first line is that of a region. */
bool sym_proc_maps_recognises(struct text);

/* Where some text is from, for messages. */
struct sym_origin {
	const char *name;
	size_t first_line;
	struct report *report;
};

/*
 * Visit each whole region, whose name points into the text. Returns false after reporting damage.
 */
bool sym_proc_maps_read(struct text, struct sym_origin,
	void (*visit)(void *argument, const struct sym_region *), void *argument);
