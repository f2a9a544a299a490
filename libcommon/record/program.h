/* The command to record: find it, and wait for its end. */
#pragma once

#include <sys/types.h>

#include "record/launch.h"

struct rec_program {
	/* For the caller to fill in. */
	const char *const *words; /* its name as given, and its arguments */
	size_t word_count;
	struct rec_launcher launcher;

	struct rec_launch launch;
	pid_t pid;
	bool has_ended;
	int status; /* as from wait */
};

/* These return false after reporting why not. */
[[nodiscard]] bool rec_program_find(struct rec_program *, struct report *);
[[nodiscard]] bool rec_program_start(struct rec_program *, int shared_fd, struct report *);

void rec_program_free(struct rec_program *);

/* Returns has_ended. */
bool rec_program_check(struct rec_program *, bool waits);
