/* The counter files that processes map or hold open, told by their first bytes. */
#pragma once

#include <sys/types.h>

#include "base/vec.h"
#include "counters/file.h"

/* From the weakest claim to the strongest. */
enum access_mode {
	ACCESS_READER,
	ACCESS_SEGMENT, /* a Chromium child's, whose samples the browser merges into its own file */
	ACCESS_WRITER,
};

struct open_file {
	char *path; /* by which we can open it */
	char *name; /* as its holder knows it */
	const char *family;
	struct stat info;
	enum access_mode access_mode;
};

/* All zeros is an empty list. No file is in it twice. */
struct open_files {
	VEC(struct open_file) items;
	bool was_denied; /* something could not be looked into */
};

/* Those with the strongest claim, or all. */
enum open_files_scope { OPEN_FILES_OWN, OPEN_FILES_ALL };

/* Fill an empty list. */
void open_files_of_process(struct open_files *, pid_t, enum open_files_scope);

/* Add those that match a glob and were written since a time, in microseconds from 1970. */
void open_files_of_glob(struct open_files *, const char *pattern, uint64_t since);

/* Say why a process has none. */
void open_files_report_none(const struct open_files *, pid_t, struct report *);

void open_files_free(struct open_files *);
