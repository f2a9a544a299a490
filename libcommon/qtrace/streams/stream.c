#include "qtrace/streams/stream.h"

#include <stdlib.h>

#include "base/memory.h"

bool
qt_stream_open(const struct qt_trace *trace, const char *name, struct cursor *cursor)
{
	char *const plain = format_string("%sqtrace.%s", trace->directory, name);
	char *const path = input_companion(plain);
	const bool opened = cursor_open(cursor, path, trace->report);

	free(path);
	free(plain);
	return opened;
}

enum qt_read
qt_stream_next(struct cursor *cursor, size_t closing_zeros)
{
	static const uint8_t zeros[8];

	if (cursor_failed(cursor))
		return QT_DAMAGE;
	cursor_mark(cursor);

	/* Zeros close a stream only if nothing follows them; elsewhere they are data. */
	const size_t left = cursor_fill(cursor, closing_zeros + 1);

	if (left > closing_zeros || memcmp(cursor->at, zeros, left) != 0)
		return QT_RECORD;
	cursor_check_end(cursor);
	if (left < closing_zeros)
		cursor_fail(cursor, "file ends without its closing mark");
	return cursor_failed(cursor) ? QT_DAMAGE : QT_END;
}

void
qt_stream_check_overrun(struct cursor *cursor)
{
	if (cursor->at <= cursor->end)
		return;
	cursor->at = cursor->end;
	(void)cursor_take(cursor, 1);
}

uint64_t
qt_stream_number(struct cursor *cursor, uint64_t limit)
{
	if (cursor_failed(cursor))
		return 0;
	(void)cursor_fill(cursor, QT_VARINT_LIMIT);

	const uint8_t first_byte = *cursor->at;
	const uint64_t value = qt_varint(&cursor->at);

	qt_stream_check_overrun(cursor);
	if (value > limit || first_byte > 0xfc)
		cursor_fail(cursor, "a number is invalid or out of range");
	return cursor_failed(cursor) ? 0 : value;
}
