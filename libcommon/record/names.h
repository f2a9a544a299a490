/* The files in which code ran, and at the end the names of its functions. */
#pragma once

#include "record/numbering.h"

struct rec_names *rec_names_open(void);
void rec_names_close(struct rec_names *);

/*
 * Note a mapping of a file, by the processes that an owner stands for. The file is opened now,
 * since it may be gone at the end. Returns its build id, which lasts until the close, or is empty.
 */
struct text rec_names_map(struct rec_names *, const void *owner, struct text path, struct range,
	uint64_t file_offset);

/* The function at an address, or else its file; for free(). */
char *rec_names_describe(struct rec_names *, const void *owner, uint64_t address);

void rec_names_write(struct rec_names *, const struct rec_numbering *);
