/* A system call or a signal in words. */
#pragma once

#include "qtrace/recording.h"

/* Add its name, and then its arguments joined by ", ". Returns the length of the name. */
size_t qt_trap_text(const struct qt_trap *, unsigned elf_machine, struct buffer *);
