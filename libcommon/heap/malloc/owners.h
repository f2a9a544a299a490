/* Which variable or thread keeps each allocation alive. */
#pragma once

#include "heap/graph.h"

/* For each object, the class that stands for its root in a stack of owners; for free(). */
uint32_t *malloc_name_roots(const struct heap_graph *);
