#include "qtrace/emulator/encoder.h"

constexpr size_t SPILL_SIZE = 64 << 10;

static void
pass_on(struct qt_encoder *encoder)
{
	if (encoder->bytes.length > 0)
		encoder->sink(encoder->context, buffer_text(&encoder->bytes));
	encoder->bytes.length = 0;
}

void
qt_encoder_spill(struct qt_encoder *encoder)
{
	if (encoder->bytes.length >= SPILL_SIZE)
		pass_on(encoder);
}

void
qt_encoder_end(struct qt_encoder *encoder, enum qt_read got, size_t closing_zeros)
{
	if (got == QT_END)
		buffer_fill(&encoder->bytes, 0, closing_zeros);
}

static bool
copy_text(struct qt_encoder *encoder)
{
	struct cursor cursor;

	if (!qt_stream_open(encoder->trace, encoder->stream, &cursor))
		return false;
	for (; cursor_fill(&cursor, 1) > 0; cursor.at = cursor.end)
		encoder->sink(encoder->context,
			(struct text){ (const char *)cursor.at, cursor_left(&cursor) });
	cursor_close(&cursor);
	return true;
}

bool
qt_encode(struct qt_trace *trace, enum qt_stream stream, qt_byte_sink *sink, void *context)
{
	static bool (*const encoders[QT_STREAM_COUNT])(struct qt_encoder *) = {
		[QT_STREAM_STATIC] = qt_encode_code,
		[QT_STREAM_BB] = qt_encode_starts,
		[QT_STREAM_INSN] = qt_encode_insns,
		[QT_STREAM_EXC] = qt_encode_raw_exceptions,
		[QT_STREAM_PID] = qt_encode_events,
		[QT_STREAM_METHOD] = qt_encode_calls,
		[QT_STREAM_LOAD] = qt_encode_accesses,
		[QT_STREAM_STORE] = qt_encode_accesses,
		[QT_STREAM_DEXLIST] = copy_text,
	};
	struct qt_encoder encoder = {
		.trace = trace, .stream = stream, .sink = sink, .context = context
	};
	const bool was_read = encoders[stream](&encoder);

	pass_on(&encoder);
	buffer_free(&encoder.bytes);
	return was_read;
}
