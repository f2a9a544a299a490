/* The bytes of a file or pipe, unpacked if zstd or gzip made them. Decoders use a cursor. */
#pragma once

#include "base/report.h"

constexpr size_t INPUT_PROBLEM_SIZE = 160;

/* "-" is standard input. Returns NULL after reporting why not, as for a file that is the output. */
struct input *input_open(const char *path, struct report *);
void input_close(struct input *);

/*
 * Close an input that may not have been read to its end. First this reads on to the checksum of
 * what was read, and adds a mismatch to the report that the input was opened with.
 */
void input_finish(struct input *);

/* After the last read: reads on in that way. NULL, or the damage and the rows that are in doubt. */
const char *input_doubt(struct input *);

/* Bytes in memory, which are borrowed, as an input. */
struct input *input_of_text(const char *name, struct text);

/* The path, or "standard input". */
const char *input_name(const struct input *);

/* Whether a read may wait for another process, as on a pipe. */
bool input_may_wait(const struct input *);

/* Have a function called before each read that would wait. */
void input_before_waiting(struct input *, void (*call)(void *), void *argument);

/* Read some bytes. Returns 0 at the end; input_problem then tells whether it came too early. */
size_t input_read(struct input *, void *to, size_t room);

/* Before any read: some of the first bytes, which stay unread. None only if there are none. */
struct text input_peek(struct input *);

/* NULL, or why the input stopped short, with its gravity in *status. */
const char *input_problem(const struct input *, enum status *status);

/* Before any read: the descriptor if this is an uncompressed regular file, else -1. */
int input_plain_file(struct input *);

/* What the name of a compressed file ends in; NULL is last. */
extern const char *const input_suffixes[];

/* A path, with .zst or .gz added if only that exists; for free(). */
char *input_companion(const char *path);

/* A path without such a suffix. */
struct text input_unpacked_name(struct text path);
