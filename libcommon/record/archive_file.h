/* The file that a recording goes to. An old one is left as it was until the program has started. */
#pragma once

#include "base/report.h"

struct rec_archive_file {
	const char *path;
	int fd;
	bool is_new;
	bool has_begun;
	int error; /* the first */
};

/* Returns false after reporting why not. Of existing files, only archives may be replaced. */
[[nodiscard]] bool rec_archive_open(struct rec_archive_file *, const char *path, struct report *);

/* A qtz_sink, whose argument is the file. After a failure it does nothing. */
void rec_archive_write(void *argument, struct text bytes);

/* This reports a failure, and removes a new file to which nothing was written. */
void rec_archive_close(struct rec_archive_file *, struct report *);
