/* A whole input in memory, for formats that need random access. */
#pragma once

#include "base/report.h"

struct image {
	char *bytes; /* a private mapping: writing to it leaves the file alone */
	size_t size;
	bool is_cut; /* compressed data ended early, which has been reported */
};

/*
 * Map a plain file; spool anything else to an unlinked file in TMPDIR and map that. Returns false
 * after reporting why not.
 */
bool image_open(struct image *, const char *path, struct report *) MUST_CHECK;
void image_close(struct image *);

/* Let the bytes before an offset, which must not have been written to, leave memory until needed.
 */
void image_release(const struct image *, size_t offset);

static inline struct text
image_text(const struct image *image)
{
	return (struct text){ image->bytes != NULL ? image->bytes : "", image->size };
}
