/*
 * A mapped file shows what is written to it later, and a read past a new end is a SIGBUS. The guard
 * turns both into one message and status 2, before any row that could be wrong is printed. A file
 * that only grows at its end, or is replaced by another, is no harm.
 */
#pragma once

#include <stddef.h>

/* Watch a mapping of a whole file. Returns false if no more can be watched. */
[[nodiscard]] bool change_guard_add(const void *mapping, size_t size, int fd, const char *name);

/* It accepts a mapping that is not watched. */
void change_guard_remove(const void *mapping);

/* Call before printing. Ends the program if a watched file has changed. */
void change_guard_check(void);
