/* qtrace.exc: the processor's exceptions. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/emulator/encoder.h"

constexpr int CLOSING_ZEROS = 7;

struct raw_exceptions {
	struct qt_raw_exceptions sequence;
	struct cursor cursor;
	struct report *report;
	uint64_t time;
	uint64_t recnum;
	uint64_t time_before; /* of the record before the last */
};

static void
close_raw_exceptions(void *sequence)
{
	struct raw_exceptions *const raw_exceptions = sequence;

	cursor_close(&raw_exceptions->cursor);
	free(raw_exceptions);
}

static void
report_loss(const struct raw_exceptions *raw_exceptions)
{
	cursor_report(&raw_exceptions->cursor, raw_exceptions->report,
		"exceptions are unknown from time %" PRIu64 " on", raw_exceptions->time_before);
}

static enum qt_read
next_raw_exception(struct qt_raw_exceptions *sequence, struct qt_raw_exception *raw)
{
	struct raw_exceptions *const raw_exceptions = (struct raw_exceptions *)sequence;
	struct cursor *const cursor = &raw_exceptions->cursor;

	if (cursor_failed(cursor))
		return QT_DAMAGE;

	const enum qt_read got = qt_stream_next(cursor, CLOSING_ZEROS);

	raw_exceptions->time_before = raw_exceptions->time;
	if (got == QT_RECORD) {
		raw->time = raw_exceptions->time += qt_stream_number(
			cursor, QT_TIME_LIMIT - raw_exceptions->time);
		raw->stored_pc = (uint32_t)qt_stream_number(cursor, UINT64_MAX);
		raw->recnum = raw_exceptions->recnum += qt_stream_number(
			cursor, QT_TIME_LIMIT - raw_exceptions->recnum);
		raw->target = qt_stream_number(cursor, UINT32_MAX);
		raw->block = qt_stream_number(cursor, UINT32_MAX);
		raw->block_time = qt_stream_number(cursor, raw->time);
		raw->insns = qt_stream_number(cursor, UINT32_MAX);
	}
	if (!cursor_failed(cursor))
		return got;
	report_loss(raw_exceptions);
	return QT_DAMAGE;
}

static void
reject_raw_exception(struct qt_raw_exceptions *sequence)
{
	struct raw_exceptions *const raw_exceptions = (struct raw_exceptions *)sequence;

	if (cursor_failed(&raw_exceptions->cursor))
		return;
	cursor_fail(&raw_exceptions->cursor,
		"a record does not fit qtrace.bb, which may be from another run");
	report_loss(raw_exceptions);
}

struct qt_raw_exceptions *
qt_decode_raw_exceptions(struct qt_trace *trace)
{
	struct raw_exceptions *const raw_exceptions = allocate(1, sizeof(*raw_exceptions));

	raw_exceptions->sequence = (struct qt_raw_exceptions){ .next = next_raw_exception,
		.reject = reject_raw_exception,
		.close = close_raw_exceptions };
	raw_exceptions->report = trace->report;
	if (qt_stream_open(trace, QT_STREAM_EXC, &raw_exceptions->cursor))
		return &raw_exceptions->sequence;
	close_raw_exceptions(raw_exceptions);
	return nullptr;
}

bool
qt_encode_raw_exceptions(struct qt_encoder *encoder)
{
	struct qt_raw_exceptions *const raw_exceptions = qt_raw_exceptions_open(encoder->trace);
	struct qt_raw_exception last = {};
	struct qt_raw_exception raw;
	enum qt_read got;

	if (raw_exceptions == nullptr)
		return false;
	for (; (got = qt_raw_exceptions_next(raw_exceptions, &raw)) == QT_RECORD; last = raw) {
		qt_put_number(encoder, raw.time - last.time);
		qt_put_number(encoder, raw.stored_pc);
		qt_put_number(encoder, raw.recnum - last.recnum);
		qt_put_number(encoder, raw.target);
		qt_put_number(encoder, raw.block);
		qt_put_number(encoder, raw.block_time);
		qt_put_number(encoder, raw.insns);
		qt_encoder_spill(encoder);
	}
	qt_encoder_end(encoder, got, CLOSING_ZEROS);
	qt_raw_exceptions_close(raw_exceptions);
	return true;
}
