/*
 * The kernel leaves holes in a core for untouched pages, such as most of each thread's stack. To
 * read them would fill the page cache with zeros.
 */
#pragma once

#include "heap/space.h"

struct heap_holes {
	int fd;            /* of the space's file, or -1 */
	struct range last; /* that was found */
};

/* The next hole from an offset on; or, if none is known, an empty one at the end. */
struct range heap_hole_from(int fd, uint64_t offset, uint64_t size);

/* Add the extents for a part of the file that holds the memory at an address. */
void heap_add_sparse(struct heap_space *, struct heap_holes *, uint64_t start, struct text saved);
