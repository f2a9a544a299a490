/* The memory of a live process, and a copy of what it has written. */
#pragma once

#include "base/arena.h"
#include "heap/space.h"
#include "os/proc.h"

struct heap_process {
	pid_t pid; /* of a thread whose entry in /proc shows the memory */
	int page_map;
	int memory; /* -1 without the right to trace the process */
	struct arena copies;
};

/* Add the extents of every region that can be read. With a snapshot, the process is stopped. */
void heap_process_add_extents(struct heap_space *, bool is_snapshot);

/* Returns how many bytes could be read. */
size_t heap_process_read(const struct heap_process *, uint64_t address, void *to, size_t size);
