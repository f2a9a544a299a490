/* The lines of a text that a program wrote, and a count of those that are damaged. */
#pragma once

#include "io/cursor.h"

constexpr int LINES_LONG_LINE = 64 << 10;
constexpr int LINES_LIMIT_MIB = 64;

struct line_reader {
	struct cursor cursor;
	struct report *report;

	/* Of a line past LINES_LONG_LINE only the start is kept, unless it begins with this. */
	const char *long_prefix;

	uint64_t number; /* of the current line, from 1 */
	size_t length;   /* of it and its extensions, which are still at the cursor */
	size_t first_length;
	uint64_t extensions;
	struct buffer start; /* of a long line */
	bool is_shortened;

	uint64_t bad_count;
	uint64_t first_bad;
	const char *first_problem;
};

/* Take over a cursor from which nothing has been taken. */
void lines_open(struct line_reader *, const struct cursor *, struct report *);

/* Reports the damage, in one line. */
void lines_close(struct line_reader *);

/*
 * The next line, without its end. It is followed by SLACK and lasts until the next call. A last
 * line that has no newline may be cut, so it counts as damaged.
 */
[[nodiscard]] bool lines_next(struct line_reader *, struct text *line);

/* Lengthen the line by a newline and the line after it. Either way, *line is set anew. */
[[nodiscard]] bool lines_extend(struct line_reader *, struct text *line);

/* Give back the lines that were added, to be read again. */
void lines_retract(struct line_reader *);

/* Count the line as damaged. The problem is a constant that follows "line 7: ". */
void lines_reject(struct line_reader *, const char *problem);

/* Whether no damage has been met. */
static inline bool
lines_are_sound(const struct line_reader *lines)
{
	return lines->bad_count == 0 && !cursor_failed(&lines->cursor);
}

static inline const char *
lines_name(const struct line_reader *lines)
{
	return input_name(lines->cursor.input);
}
