/* The reader of each kind of source. One that returns false has reported why it has nothing. */
#pragma once

#include "heap/sources/source.h"

/* Read the space's mapped file. The descriptor is that of its plain file, or -1. */
[[nodiscard]] bool heap_read_core(struct heap_space *, int fd);
[[nodiscard]] bool heap_read_gcj(struct heap_space *, const char *path);

[[nodiscard]] bool heap_process_open(struct heap_space *, const char *pid, unsigned needs);
void heap_process_close(struct heap_space *);
