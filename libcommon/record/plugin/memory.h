/*
 * The program's memory. qt-record is told of a mapping when code in it is first translated, which
 * covers the program, its loader, dlopen and mprotect alike, and is told when it goes.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

void memory_init(void);

/* Code at an address, which QEMU has at another, is about to be translated. */
void memory_note_code(uint64_t address, const void *host_address);

/* A range is about to be unmapped or replaced. */
void memory_note_loss(uint64_t address, uint64_t length);

/* Copy as much of a string of the program's as fits and can be read. */
void memory_read_string(uint64_t address, char *to, size_t size);
