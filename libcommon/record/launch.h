/* How to start QEMU, with the plugin, on a file that the kernel could execute. */
#pragma once

#include "base/report.h"

constexpr size_t REC_PROCESSORS = 3;

struct rec_launcher {
	/* For the caller to fill in, or leave NULL. */
	const char *qemu; /* for the processor in its name, or else for the first program's */
	const char *root; /* of the libraries */

	const struct rec_processor *first;
	char *plugin;
	char *emulators[REC_PROCESSORS]; /* once they are found */
};

struct rec_launch {
	char *path; /* of the ELF file, without symbolic links, as the kernel will name its mappings
		     */
	uint32_t elf_machine;
	const char *qemu;
	const char *root;
	struct buffer words; /* its argv, each with a NUL, before the arguments that it was given */
};

void rec_launcher_free(struct rec_launcher *);

/*
 * Prepare the exec of a file that has a real path, by a name and with an argv[0]. Returns false
 * after reporting why QEMU cannot run it. Either way, free the launch.
 */
[[nodiscard]] bool rec_launch_prepare(struct rec_launcher *, const char *path, const char *name,
	const char *first_word, struct rec_launch *, struct report *);
void rec_launch_free(struct rec_launch *);

/* Add the words, each with a NUL, that go before the program's arguments. */
void rec_launch_command(
	const struct rec_launcher *, const struct rec_launch *, int shared_fd, struct buffer *);

/* Report that QEMU ended before it ran any of the program. */
void rec_launch_report_failure(const struct rec_launch *, struct report *);

/* As a shell would find it; for free(). NULL, with errno set, if it is not there. */
char *rec_search_path(const char *name);
