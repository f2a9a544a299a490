#include "io/cursor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

/* Small enough to stay in the second-level cache between the read and the decoding. */
constexpr size_t WINDOW_SIZE = 128 << 10;

void
cursor_start(struct cursor *cursor, struct input *input)
{
	*cursor = (struct cursor){ .input = input, .capacity = WINDOW_SIZE };
	cursor->window = pages_resize(nullptr, 0, cursor->capacity + SLACK);
	cursor->at = cursor->end = cursor->window;
}

bool
cursor_open(struct cursor *cursor, const char *path, struct report *report)
{
	struct input *const input = input_open(path, report);

	*cursor = (struct cursor){};
	if (input != nullptr)
		cursor_start(cursor, input);
	return input != nullptr;
}

void
cursor_close(struct cursor *cursor)
{
	input_finish(cursor->input);
	pages_free(cursor->window, cursor->capacity + SLACK);
	*cursor = (struct cursor){};
}

size_t
cursor_refill(struct cursor *cursor, size_t wanted)
{
	size_t left = cursor_left(cursor);

	if (cursor->exhausted)
		return left;
	if (cursor->at != cursor->window) {
		cursor->window_offset += (uint64_t)(cursor->at - cursor->window);
		memmove(cursor->window, cursor->at, left);
	}
	if (wanted > cursor->capacity) {
		cursor->window = pages_resize(
			cursor->window, cursor->capacity + SLACK, 2 * wanted + SLACK);
		cursor->capacity = 2 * wanted;
	}
	while (left < wanted && !cursor->exhausted) {
		/* A window that has grown for one long record is not filled for the short ones. */
		const size_t room = (size_t)max_u64(wanted, left + WINDOW_SIZE);
		const size_t got = input_read(cursor->input, cursor->window + left,
			(size_t)min_u64(room, cursor->capacity) - left);

		cursor->exhausted = got == 0;
		left += got;
	}
	cursor->at = cursor->window;
	cursor->end = cursor->window + left;
	return left;
}

void
cursor_fail(struct cursor *cursor, const char *format, ...)
{
	va_list arguments;

	if (cursor_failed(cursor))
		return;
	cursor->status = STATUS_DAMAGED;
	va_start(arguments, format);
	(void)vsnprintf(cursor->problem, sizeof(cursor->problem), format, arguments);
	va_end(arguments);
}

void
cursor_check_end(struct cursor *cursor)
{
	enum status status;

	if (cursor_failed(cursor))
		return;

	const char *const problem = input_problem(cursor->input, &status);

	if (problem != nullptr) {
		cursor_fail(cursor, "%s", problem);
		cursor->status = status;
	}
}

void
cursor_report(const struct cursor *cursor, struct report *report, const char *consequence, ...)
{
	AUTO_BUFFER struct buffer meaning = {};
	const char *const doubt = input_doubt(cursor->input);
	va_list arguments;

	/* The consequence would vouch for the rows so far. */
	if (doubt != nullptr) {
		report_add(report, STATUS_DAMAGED, "%s: %s", input_name(cursor->input), doubt);
		return;
	}
	va_start(arguments, consequence);
	buffer_vprintf(&meaning, consequence, arguments);
	va_end(arguments);
	report_add(report, cursor->status, "%s: byte %" PRIu64 ": %s; %.*s",
		input_name(cursor->input), cursor->record_offset, cursor->problem,
		TEXT_FORMAT(meaning));
}

const uint8_t *
cursor_take(struct cursor *cursor, size_t size)
{
	if (cursor_failed(cursor))
		return nullptr;
	if (cursor_fill(cursor, size) < size) {
		cursor_check_end(cursor);
		cursor_fail(cursor, "file ends inside a record");
		return nullptr;
	}
	cursor->at += size;
	return cursor->at - size;
}

uint32_t
cursor_le32(struct cursor *cursor)
{
	const uint8_t *const bytes = cursor_take(cursor, sizeof(uint32_t));

	return bytes != nullptr ? load_le32(bytes) : 0;
}

uint64_t
cursor_le64(struct cursor *cursor)
{
	const uint8_t *const bytes = cursor_take(cursor, sizeof(uint64_t));

	return bytes != nullptr ? load_le64(bytes) : 0;
}

size_t
cursor_find_line_end(struct cursor *cursor, size_t searched, size_t limit)
{
	while (searched < limit && cursor_fill(cursor, searched + 1) > searched) {
		const size_t length = (size_t)min_u64(cursor_left(cursor), limit);
		const uint8_t *const newline = memchr(
			cursor->at + searched, '\n', length - searched);

		if (newline != nullptr)
			return (size_t)(newline + 1 - cursor->at);
		searched = length;
	}
	return 0;
}
