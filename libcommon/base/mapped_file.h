/* A whole input in memory, for formats that need random access. */
#pragma once

#include <stdio.h>

#include "base/input.h"

struct image {
	char *bytes; /* a private mapping: writing to it leaves the file alone */
	size_t size;
	bool is_cut; /* compressed data ended early, which has been reported */
};

/*
 * Map a plain file; spool anything else to an unlinked file in TMPDIR and map that. Returns false
 * after reporting why not.
 */
[[nodiscard]] bool image_open(struct image *, const char *path, struct report *);
void image_close(struct image *);

/* The same for an input of which nothing has been read. */
[[nodiscard]] bool image_read(struct image *, struct input *, struct report *);

/* An unlinked file in TMPDIR, to be written and then mapped. All zeros is a closed one. */
struct spool {
	FILE *file;
	int error; /* the first */
};

/* These return false after reporting why not, under the name of what the spool is for. */
[[nodiscard]] bool spool_open(struct spool *, const char *name, struct report *);
[[nodiscard]] bool spool_map(struct spool *, struct image *, const char *name, struct report *);

void spool_write(struct spool *, struct text);
void spool_close(struct spool *);

/* Let the bytes before an offset, which must not have been written to, leave memory until needed.
 */
void image_release(const struct image *, size_t offset);

static inline struct text
image_text(const struct image *image)
{
	return (struct text){ image->bytes != nullptr ? image->bytes : "", image->size };
}
