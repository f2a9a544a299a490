/* The program to record: find it, its emulator and its libraries, and wait for its end. */
#pragma once

#include <sys/types.h>

#include "base/report.h"

struct rec_program {
	/* For the caller to fill in. */
	const char *const *words; /* its name as given, and its arguments */
	size_t word_count;
	const char *qemu; /* or NULL for the processor's usual one */
	const char *root; /* of its libraries, or NULL for the usual place */

	char *path; /* without symbolic links, as the kernel will name its mappings */
	uint32_t elf_machine;

	pid_t pid;
	bool has_ended;
	int status; /* as from wait */
};

/* Returns false after reporting why not. */
[[nodiscard]] bool rec_program_find(struct rec_program *, struct report *);
void rec_program_free(struct rec_program *);

/* Returns has_ended. */
bool rec_program_check(struct rec_program *, bool waits);
