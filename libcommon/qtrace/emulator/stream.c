#include "qtrace/emulator/stream.h"

bool
qt_stream_open(const struct qt_trace *trace, enum qt_stream stream, struct cursor *cursor)
{
	return trace->storage->open_stream(trace, stream, cursor);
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

uint32_t
qt_stream_step(struct cursor *cursor, uint32_t previous)
{
	if (cursor_failed(cursor))
		return 0;
	(void)cursor_fill(cursor, QT_VARINT_LIMIT);

	const int64_t step = qt_signed_varint(&cursor->at);

	qt_stream_check_overrun(cursor);
	if (step == INT64_MAX)
		cursor_fail(cursor, "a number is invalid or out of range");
	return previous + (uint32_t)step;
}
