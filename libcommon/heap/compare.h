/* Check a loaded binary that has no build id against all the bytes of it that a space holds. */
#pragma once

#include "heap/mapped.h"

/* What the bytes say of a file. Each outweighs those before it. */
enum verdict { UNPROVEN, SAME, DIFFERENT };

/* It is the same only if the space holds all its code. */
enum verdict heap_compare_bytes(struct heap_space *, struct heap_file *);
