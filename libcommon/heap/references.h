/* The references that a dump lists, or else the aligned words that point to objects. */
#pragma once

#include "heap/objects.h"

/* In order of address. Returns false, after a warning, if not all of these objects were saved. */
bool heap_visit_references(
	struct heap_objects *, uint32_t first, uint32_t end, reference_visitor *, void *argument);

/* Memory comes before registers. */
void heap_visit_roots(struct heap_objects *, reference_visitor *, void *argument);

/* Add the name of a reference that is an element of an array. */
void heap_name_element(struct buffer *, uint64_t index);
