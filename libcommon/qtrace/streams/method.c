/* qtrace.method: the entries and exits of Dalvik methods. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/streams/stream.h"

/* An action is an enum qt_call_kind, plus NATIVE for a native method. */
enum { CLOSING_ZEROS = 2, NATIVE = 4 };

struct qt_calls {
	struct cursor cursor;
	struct report *report;
	struct qt_extent *extent;
	struct qt_call last;
};

struct qt_calls *
qt_calls_open(struct qt_trace *trace)
{
	struct qt_calls *const calls = allocate(1, sizeof(*calls));

	calls->report = trace->report;
	calls->extent = &trace->extents[QT_STREAM_METHOD];
	if (qt_stream_open(trace, QT_STREAM_METHOD, &calls->cursor))
		return calls;
	qt_calls_close(calls);
	return NULL;
}

void
qt_calls_close(struct qt_calls *calls)
{
	if (calls == NULL)
		return;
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

enum qt_read
qt_calls_next(struct qt_calls *calls, struct qt_call *call)
{
	if (cursor_failed(&calls->cursor))
		return QT_DAMAGE;

	const enum qt_read got = qt_stream_next(&calls->cursor, CLOSING_ZEROS);

	if (got == QT_RECORD)
		read_call(&calls->cursor, &calls->last, call);
	if (cursor_failed(&calls->cursor)) {
		cursor_report(&calls->cursor, calls->report,
			"methods are unknown from time %" PRIu64 " on", calls->last.time);
		calls->extent->is_damaged = true;
		return QT_DAMAGE;
	}
	if (got == QT_RECORD)
		calls->last = *call;
	return qt_extend(calls->extent, got, &calls->last.time, 1);
}
