/* Note each system call, and act on those that start and end threads or take code away. */
#pragma once

#include <stdint.h>

void syscalls_watch(uint64_t plugin);
