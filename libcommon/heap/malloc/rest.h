/* The private writable memory of a process that is in no allocation. */
#pragma once

#include "heap/objects.h"

/* The number is the object's, or HEAP_NO_OBJECT for a part of the rest. */
typedef void memory_visitor(void *argument, const struct heap_object *, uint32_t number);

/* The objects and all between them, in order of address. It needs a heap of malloc's. */
void malloc_visit_all(struct heap_objects *, memory_visitor *, void *argument);

/* Say so if the objects are under half of the memory that is in use. */
void malloc_note_rest(const struct heap_objects *);

/* How many bytes of a range a process has written to. NUMBER_UNKNOWN for any other source. */
uint64_t malloc_written_bytes(const struct heap_space *, struct range);
