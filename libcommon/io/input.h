/* The bytes of a file or pipe, unpacked if they are zstd's. Decoders read it through a cursor. */
#pragma once

#include "base/report.h"

/* "-" is standard input. Returns NULL after reporting why not. */
struct input *input_open(const char *path, struct report *);
void input_close(struct input *);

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

/* A path, with .zst added if only that exists; for free(). */
char *input_companion(const char *path);
