#include "io/lines.h"

#include <inttypes.h>

#include "base/number.h"

static const size_t line_limit = (size_t)LINES_LIMIT_MIB << 20;

void
lines_open(struct line_reader *lines, const struct cursor *cursor, struct report *report)
{
	*lines = (struct line_reader){ .cursor = *cursor, .report = report, .long_prefix = "" };
}

void
lines_close(struct line_reader *lines)
{
	const struct cursor *const cursor = &lines->cursor;
	AUTO_BUFFER struct buffer message = {};

	if (lines->bad_count > 0)
		buffer_printf(&message, "line %" PRIu64 ": %s; %" PRIu64 " line%s skipped%s",
			lines->first_bad, lines->first_problem, lines->bad_count,
			plural(lines->bad_count), cursor_failed(cursor) ? "; " : "");
	if (cursor_failed(cursor))
		buffer_printf(&message, "line %" PRIu64 ": %s", lines->number, cursor->problem);
	if (message.length > 0)
		report_add(lines->report, cursor_failed(cursor) ? cursor->status : STATUS_DAMAGED,
			"%s: %.*s", lines_name(lines), TEXT_FORMAT(message));
	buffer_free(&lines->start);
	cursor_close(&lines->cursor);
}

void
lines_reject(struct line_reader *lines, const char *problem)
{
	if (lines->bad_count++ > 0)
		return;
	lines->first_bad = lines->number;
	lines->first_problem = problem;
}

static struct text
at_cursor(const struct line_reader *lines, size_t length)
{
	return (struct text){ (const char *)lines->cursor.at, length };
}

static struct text
current_line(const struct line_reader *lines)
{
	const struct text line = at_cursor(lines, lines->length - 1);

	return at_cursor(lines, line.length - text_ends(line, "\r"));
}

/* Pass over a line without holding it. Returns false if the input ends inside it. */
static bool
skip_line(struct cursor *cursor)
{
	size_t end;

	while ((end = cursor_find_line_end(cursor, 0, LINES_LONG_LINE)) == 0 &&
		cursor_left(cursor) > 0)
		cursor->at += min_u64(cursor_left(cursor), LINES_LONG_LINE);
	cursor->at += end;
	return end > 0;
}

static bool
end_input(struct line_reader *lines, bool is_inside_line)
{
	cursor_check_end(&lines->cursor);
	if (is_inside_line && !cursor_failed(&lines->cursor))
		lines_reject(lines, "the file ends inside this line, which has no newline");
	lines->cursor.at = lines->cursor.end;
	return false;
}

/* A script's whole source is on one line, and is seldom wanted. */
static bool
take_long_line(struct line_reader *lines, struct text *line)
{
	struct cursor *const cursor = &lines->cursor;

	if (cursor_left(cursor) < LINES_LONG_LINE)
		return end_input(lines, cursor_left(cursor) > 0);
	if (text_starts(at_cursor(lines, LINES_LONG_LINE), lines->long_prefix))
		lines->length = cursor_find_line_end(cursor, LINES_LONG_LINE, line_limit);
	if (lines->length > 0) {
		*line = current_line(lines);
		return true;
	}
	lines->start.length = 0;
	buffer_add(&lines->start, at_cursor(lines, LINES_LONG_LINE));
	*line = buffer_text(&lines->start);
	lines->is_shortened = true;
	return skip_line(cursor) || end_input(lines, true);
}

bool
lines_next(struct line_reader *lines, struct text *line)
{
	lines->cursor.at += lines->length;
	lines->number += 1 + lines->extensions;
	lines->extensions = 0;
	lines->is_shortened = false;
	lines->length = cursor_find_line_end(&lines->cursor, 0, LINES_LONG_LINE);
	if (likely(lines->length > 0))
		*line = current_line(lines);
	else if (!take_long_line(lines, line))
		return false;
	if (unlikely(lines->number == 1))
		*line = text_skip_bom(*line);
	return true;
}

bool
lines_extend(struct line_reader *lines, struct text *line)
{
	if (lines->is_shortened)
		return false;

	const size_t end = cursor_find_line_end(
		&lines->cursor, lines->length, lines->length + LINES_LONG_LINE);

	if (end > 0 && lines->extensions++ == 0)
		lines->first_length = lines->length;
	if (end > 0)
		lines->length = end;
	*line = current_line(lines);
	return end > 0;
}

void
lines_retract(struct line_reader *lines)
{
	if (lines->extensions > 0)
		lines->length = lines->first_length;
	lines->extensions = 0;
}
