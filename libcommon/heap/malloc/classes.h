/* The C++ classes of allocations, from their vtable pointers (Itanium ABI). */
#pragma once

#include "heap/objects.h"

void cxx_name_objects(struct heap_objects *);

/* The elements of an array from new[]; else NUMBER_NONE, or NUMBER_UNKNOWN with the class. */
uint64_t cxx_length(const struct heap_objects *, const struct heap_object *);
