/* The system calls that start and end threads, or take code away. */
#pragma once

#include <stdint.h>

/* Returns false for a processor that is not known. */
bool syscalls_watch(uint64_t plugin, uint32_t elf_machine);
