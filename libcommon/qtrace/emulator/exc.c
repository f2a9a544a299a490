/* qtrace.exc: the processor's exceptions. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/emulator/encoder.h"

constexpr int CLOSING_ZEROS = 7;

struct traps {
	struct qt_traps sequence;
	struct cursor cursor;
	struct report *report;
	uint64_t time;
	uint64_t recnum;
	uint64_t time_before; /* of the record before the last */
};

static void
close_traps(void *sequence)
{
	struct traps *const traps = sequence;

	cursor_close(&traps->cursor);
	free(traps);
}

static void
report_loss(const struct traps *traps)
{
	cursor_report(&traps->cursor, traps->report,
		"exceptions are unknown from time %" PRIu64 " on", traps->time_before);
}

static enum qt_read
next_trap(struct qt_traps *sequence, struct qt_trap *trap)
{
	struct traps *const traps = (struct traps *)sequence;
	struct cursor *const cursor = &traps->cursor;

	if (cursor_failed(cursor))
		return QT_DAMAGE;

	const enum qt_read got = qt_stream_next(cursor, CLOSING_ZEROS);

	traps->time_before = traps->time;
	if (got == QT_RECORD) {
		trap->time = traps->time += qt_stream_number(cursor, QT_TIME_LIMIT - traps->time);
		trap->stored_pc = (uint32_t)qt_stream_number(cursor, UINT64_MAX);
		trap->recnum = traps->recnum += qt_stream_number(
			cursor, QT_TIME_LIMIT - traps->recnum);
		trap->target = qt_stream_number(cursor, UINT32_MAX);
		trap->block = qt_stream_number(cursor, UINT32_MAX);
		trap->block_time = qt_stream_number(cursor, trap->time);
		trap->insns = qt_stream_number(cursor, UINT32_MAX);
	}
	if (!cursor_failed(cursor))
		return got;
	report_loss(traps);
	return QT_DAMAGE;
}

static void
reject_trap(struct qt_traps *sequence)
{
	struct traps *const traps = (struct traps *)sequence;

	if (cursor_failed(&traps->cursor))
		return;
	cursor_fail(
		&traps->cursor, "a record does not fit qtrace.bb, which may be from another run");
	report_loss(traps);
}

struct qt_traps *
qt_decode_traps(struct qt_trace *trace)
{
	struct traps *const traps = allocate(1, sizeof(*traps));

	traps->sequence =
		(struct qt_traps){ .next = next_trap, .reject = reject_trap, .close = close_traps };
	traps->report = trace->report;
	if (qt_stream_open(trace, QT_STREAM_EXC, &traps->cursor))
		return &traps->sequence;
	close_traps(traps);
	return nullptr;
}

bool
qt_encode_traps(struct qt_encoder *encoder)
{
	struct qt_traps *const traps = qt_traps_open(encoder->trace);
	struct qt_trap last = {};
	struct qt_trap trap;
	enum qt_read got;

	if (traps == nullptr)
		return false;
	for (; (got = qt_traps_next(traps, &trap)) == QT_RECORD; last = trap) {
		qt_put_number(encoder, trap.time - last.time);
		qt_put_number(encoder, trap.stored_pc);
		qt_put_number(encoder, trap.recnum - last.recnum);
		qt_put_number(encoder, trap.target);
		qt_put_number(encoder, trap.block);
		qt_put_number(encoder, trap.block_time);
		qt_put_number(encoder, trap.insns);
		qt_encoder_spill(encoder);
	}
	qt_encoder_end(encoder, got, CLOSING_ZEROS);
	qt_traps_close(traps);
	return true;
}
