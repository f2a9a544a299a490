/*
 * A counter file that can be read again and again. It is copied with pread and never mapped, since
 * a writer that restarts truncates it, which would kill a reader of the mapping.
 */
#pragma once

#include <sys/stat.h>

#include "counters/snapshot.h"

struct counter_file {
	struct input *input;
	int fd;           /* -1 for a pipe or an archive, which can be read only once */
	struct stat info; /* of that descriptor, when it was opened */
	uint64_t extent;  /* what the last reading needed */
};

/* Returns false after reporting why not. */
[[nodiscard]] bool counter_file_open(struct counter_file *, const char *path, struct report *);
void counter_file_close(struct counter_file *);

/*
 * Copy and parse the file as it is now; any problem is in the snapshot. If the copy equals the
 * known bytes, which may be NULL, it is not parsed, and false is returned.
 */
bool counter_file_read(
	struct counter_file *, struct snapshot *, enum counter_parts, const struct buffer *known);

/* If the path has come to name another file, change over to that one and return true. */
bool counter_file_follow(struct counter_file *, const char *path);

static inline bool
is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
