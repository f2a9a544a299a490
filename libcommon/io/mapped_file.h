/* A whole input in memory, for formats that need random access. */
#pragma once

#include <stdio.h>

#include "io/input.h"

struct mapped_file {
	char *bytes; /* a private mapping: writing to it leaves the file alone */
	size_t size;
	bool is_copy; /* of a small file, in memory of its own */
	bool is_cut;  /* compressed data ended early, which has been reported */
};

/*
 * Map a plain file, under change_guard.h, or read a small one; spool anything else to an unlinked
 * file in TMPDIR and map that. Returns false after reporting why not.
 */
[[nodiscard]] bool mapped_file_open(struct mapped_file *, const char *path, struct report *);
void mapped_file_close(struct mapped_file *);

/* Map an open input of which nothing has been read. */
[[nodiscard]] bool mapped_file_read(struct mapped_file *, struct input *, struct report *);

/* An unlinked file in TMPDIR, to be written and then mapped. All zeros is a closed one. */
struct spool {
	FILE *file;
	int error; /* the first */
};

/* These return false after reporting why not, under the name of what the spool is for. */
[[nodiscard]] bool spool_open(struct spool *, const char *name, struct report *);
[[nodiscard]] bool spool_map(
	struct spool *, struct mapped_file *, const char *name, struct report *);

void spool_write(struct spool *, struct text);
void spool_close(struct spool *);

/*
 * Let the bytes before an offset, which must not have been written to, leave memory until needed.
 */
void mapped_file_release(const struct mapped_file *, size_t offset);

/* The same for any of its bytes. */
void mapped_file_release_part(const struct mapped_file *, struct text part);

static inline struct text
mapped_file_text(const struct mapped_file *mapped)
{
	return (struct text){ mapped->bytes != nullptr ? mapped->bytes : "", mapped->size };
}
