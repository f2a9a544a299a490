/* The threads of a live process. */
#pragma once

#include "heap/space.h"
#include "os/proc.h"

/* The process itself, or if its main thread has left, another of its threads. */
pid_t heap_threads_find_living(pid_t);

/* By a signal or a debugger; this waits up to half a second for it. */
bool heap_threads_are_stopped(pid_t);

/* Add every thread of a stopped process, which stays stopped; or warn, and add none. */
void heap_threads_read_registers(struct heap_space *);
