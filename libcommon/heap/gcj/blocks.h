/* How full the collector's blocks are. */
#pragma once

#include "heap/space.h"

/* In bytes, but for the count. What the dump does not tell is NUMBER_UNKNOWN. */
struct gcj_block {
	uint64_t address;
	uint64_t kind;
	uint64_t size;  /* of each of its objects */
	uint64_t count; /* of the live ones */
	uint64_t used, free, wasted;
	uint64_t total;
};

/* In order of address, for free(). Returns NULL after reporting that the space has none. */
struct gcj_block *gcj_read_blocks(struct heap_space *, size_t *count);
