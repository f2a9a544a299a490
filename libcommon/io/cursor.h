/*
 * A bounds-checked position in an input. The first failure sticks, with the offset of the record
 * that it spoilt, so a decoder can read all of a record and then check once.
 */
#pragma once

#include "io/input.h"

struct cursor {
	const uint8_t *at;  /* the next byte */
	const uint8_t *end; /* of the bytes in memory, which are followed by SLACK */
	enum status status;

	struct input *input;
	uint8_t *window;
	size_t capacity;
	uint64_t window_offset;
	uint64_t record_offset;
	bool exhausted;
	char problem[INPUT_PROBLEM_SIZE];
};

/*
 * Returns false after reporting why not. The report must outlast the cursor: see input_finish.
 * Closing a cursor of all zeros does nothing.
 */
[[nodiscard]] bool cursor_open(struct cursor *, const char *path, struct report *);
void cursor_close(struct cursor *);

/* Start on an open input, which the cursor takes over. */
void cursor_start(struct cursor *, struct input *);

/* The slow half of cursor_fill. */
size_t cursor_refill(struct cursor *, size_t wanted);

/*
 * Bring a line into memory. Returns the offset just past the first newline after the bytes already
 * searched, or 0 if none comes within a limit.
 */
size_t cursor_find_line_end(struct cursor *, size_t searched, size_t limit);

/* Record what is wrong with the current record, unless something already is. */
void cursor_fail(struct cursor *, const char *format, ...) PRINTF_LIKE(2);

/* Call on meeting the end. If the input itself broke off, that becomes the failure. */
void cursor_check_end(struct cursor *);

/* Report the failure, with its file and offset, followed by what it means for the user. */
void cursor_report(const struct cursor *, struct report *, const char *consequence, ...)
	PRINTF_LIKE(3);

/* The next size bytes, valid until the next read, or NULL and a failure. Bound size first. */
const uint8_t *cursor_take(struct cursor *, size_t size);

/* These give 0 after a failure. */
uint32_t cursor_le32(struct cursor *);
uint64_t cursor_le64(struct cursor *);

static inline bool
cursor_failed(const struct cursor *cursor)
{
	return cursor->status != STATUS_OK;
}

static inline size_t
cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

/* Bring the wanted bytes into memory. Returns how many there are: fewer only at the end. */
static inline size_t
cursor_fill(struct cursor *cursor, size_t wanted)
{
	return likely(cursor_left(cursor) >= wanted) ? cursor_left(cursor) :
						       cursor_refill(cursor, wanted);
}

/* A record starts here. */
static inline void
cursor_mark(struct cursor *cursor)
{
	if (!cursor_failed(cursor))
		cursor->record_offset = cursor->window_offset +
			(uint64_t)(cursor->at - cursor->window);
}
