/* qtrace.method: the entries and exits of Dalvik methods. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/emulator/encoder.h"

/* An action is an enum qt_call_kind, plus NATIVE for a native method. */
constexpr int CLOSING_ZEROS = 2;
constexpr int NATIVE = 4;

struct calls {
	struct qt_calls sequence;
	struct cursor cursor;
	struct report *report;
	struct qt_call last;
};

static void
close_calls(void *sequence)
{
	struct calls *const calls = sequence;

	cursor_close(&calls->cursor);
	free(calls);
}

static void
read_call(struct cursor *cursor, const struct qt_call *last, struct qt_call *call)
{
	call->time = last->time + qt_stream_number(cursor, QT_TIME_LIMIT - last->time);
	call->address = qt_stream_step(cursor, (uint32_t)last->address);
	call->pid = qt_stream_step(cursor, (uint32_t)last->pid);

	const uint64_t action = qt_stream_number(cursor, UINT64_MAX);

	if ((action & ~(uint64_t)NATIVE) > QT_CALL_UNWIND)
		cursor_fail(cursor, "unknown action %" PRIu64, action);
	call->kind = (enum qt_call_kind)(action % NATIVE);
	call->is_native = action >= NATIVE;
}

static enum qt_read
next_call(struct qt_calls *sequence, struct qt_call *call)
{
	struct calls *const calls = (struct calls *)sequence;

	if (cursor_failed(&calls->cursor))
		return QT_DAMAGE;

	const enum qt_read got = qt_stream_next(&calls->cursor, CLOSING_ZEROS);

	if (got == QT_RECORD)
		read_call(&calls->cursor, &calls->last, call);
	if (cursor_failed(&calls->cursor)) {
		cursor_report(&calls->cursor, calls->report,
			"methods are unknown from time %" PRIu64 " on", calls->last.time);
		return QT_DAMAGE;
	}
	if (got == QT_RECORD)
		calls->last = *call;
	return got;
}

struct qt_calls *
qt_decode_calls(struct qt_trace *trace)
{
	struct calls *const calls = allocate(1, sizeof(*calls));

	calls->sequence = (struct qt_calls){ .next = next_call, .close = close_calls };
	calls->report = trace->report;
	if (qt_stream_open(trace, QT_STREAM_METHOD, &calls->cursor))
		return &calls->sequence;
	close_calls(calls);
	return nullptr;
}

bool
qt_encode_calls(struct qt_encoder *encoder)
{
	struct qt_calls *const calls = qt_calls_open(encoder->trace);
	struct qt_call last = {};
	struct qt_call call;
	enum qt_read got;

	if (calls == nullptr)
		return false;
	for (; (got = qt_calls_next(calls, &call)) == QT_RECORD; last = call) {
		qt_put_number(encoder, call.time - last.time);
		qt_put_step(encoder, last.address, call.address);
		qt_put_step(encoder, last.pid, call.pid);
		qt_put_number(encoder, call.kind + (call.is_native ? NATIVE : 0U));
		qt_encoder_spill(encoder);
	}
	qt_encoder_end(encoder, got, CLOSING_ZEROS);
	qt_calls_close(calls);
	return true;
}
