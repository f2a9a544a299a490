/* The threads of a live process. */
#pragma once

#include "heap/space.h"

/* The directory in /proc that shows a process, for free(). */
char *heap_threads_directory(const char *pid);

/* By a signal or a debugger; this waits up to half a second for it. */
bool heap_threads_are_stopped(const char *directory);

/* Add every thread of a stopped process, which stays stopped; or warn, and add none. */
void heap_threads_read_registers(struct heap_space *);
