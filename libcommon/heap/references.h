/* The words in objects and in roots that point to objects. Any aligned word that fits counts. */
#pragma once

#include "heap/objects.h"

struct heap_reference {
	uint64_t slot; /* where the word is; NUMBER_NONE for a register */
	uint64_t word;
	uint32_t from; /* HEAP_NO_OBJECT for a root */
	uint32_t to;
};

typedef void reference_visitor(void *argument, const struct heap_reference[], size_t count);

/* In order of address. Returns false, after a warning, if not all of these objects were saved. */
bool heap_visit_references(
	struct heap_objects *, uint32_t first, uint32_t end, reference_visitor *, void *argument);

/* Memory comes before registers. */
void heap_visit_roots(struct heap_objects *, reference_visitor *, void *argument);
