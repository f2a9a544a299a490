/* Where the binaries are in a core that does not list its mapped files, as QEMU's do not. */
#pragma once

#include "heap/space.h"

/*
 * Name their regions, from the dynamic linker's list and the files under a root, which may be NULL.
 */
void heap_name_by_link_map(struct heap_space *, const char *root);
