/* Linux's system calls, for each processor that can be recorded. */
#pragma once

#include <stdint.h>

struct qt_syscall {
	const char *name;
	/* A letter for each argument: d int, l long, o octal, s string, x anything else. */
	const char *arguments;
	int32_t numbers[3]; /* for x86-64, aarch64 and ARM; -1 where there is no such call */
};

/* NULL if the number is not known. */
const struct qt_syscall *qt_syscall(unsigned elf_machine, uint64_t number);
