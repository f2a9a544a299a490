/*
 * The program's memory. qt-record is told of a mapping when code in it is first translated, which
 * covers the program, its loader, dlopen and mprotect alike, and is told when it goes.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

void memory_init(void);

/*
 * Code, which QEMU has at another address, is about to be translated. Returns if it is of a file.
 */
bool memory_note_code(uint64_t address, const void *host_address);

/* A range of no file has been mapped, so qt-record need not look for it. */
void memory_note_anonymous(uint64_t address, uint64_t length);

/* A range is about to be unmapped or replaced. */
void memory_note_loss(uint64_t address, uint64_t length);

/* Copy as much of a string of the program's as fits and can be read. */
void memory_read_string(uint64_t address, char *to, size_t size);

/* An element of an array of the program's pointers, or 0 if it cannot be read. */
uint64_t memory_read_pointer(uint64_t array, size_t index);

void *memory_host_address(uint64_t address);
uint64_t memory_guest_address(const void *host_address);
