/* qtrace.exc: the processor's exceptions. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/streams/stream.h"

enum { CLOSING_ZEROS = 7 };

struct qt_traps {
	struct cursor cursor;
	struct report *report;
	struct qt_extent *extent;
	uint64_t time;
	uint64_t recnum;
	uint64_t time_before; /* of the record before the last */
};

struct qt_traps *
qt_traps_open(struct qt_trace *trace)
{
	struct qt_traps *const traps = allocate(1, sizeof(*traps));

	traps->report = trace->report;
	traps->extent = &trace->extents[QT_STREAM_EXC];
	if (qt_stream_open(trace, QT_STREAM_EXC, &traps->cursor))
		return traps;
	qt_traps_close(traps);
	return NULL;
}

void
qt_traps_close(struct qt_traps *traps)
{
	if (traps == NULL)
		return;
	cursor_close(&traps->cursor);
	free(traps);
}

static void
report_loss(const struct qt_traps *traps)
{
	traps->extent->is_damaged = true;
	cursor_report(&traps->cursor, traps->report,
		"exceptions are unknown from time %" PRIu64 " on", traps->time_before);
}

enum qt_read
qt_traps_next(struct qt_traps *traps, struct qt_trap *trap)
{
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
		return qt_extend(traps->extent, got, &traps->time, 1);
	report_loss(traps);
	return QT_DAMAGE;
}

void
qt_traps_reject(struct qt_traps *traps)
{
	if (cursor_failed(&traps->cursor))
		return;
	cursor_fail(
		&traps->cursor, "a record does not fit qtrace.bb, which may be from another run");
	report_loss(traps);
}
