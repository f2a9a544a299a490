/* Pass the readers' calls on to a storage's sequences, and note how far each has been read. */
#include "qtrace/storage.h"

/* Note the result of a read, and return it. The times are looked at only if there are records. */
static enum qt_read
extend(struct qt_extent *extent, enum qt_read got, const uint64_t *times, size_t count)
{
	extent->is_damaged |= got == QT_DAMAGE;
	if (got == QT_RECORD) {
		extent->records += count;
		extent->last_time = times[count - 1];
	}
	return got;
}

struct qt_starts *
qt_starts_open(struct qt_trace *trace)
{
	struct qt_starts *const starts = trace->storage->open_starts(trace);

	if (starts != nullptr)
		starts->extent = &trace->extents[QT_STREAM_BB];
	return starts;
}

void
qt_starts_close(struct qt_starts *starts)
{
	if (starts != nullptr)
		starts->close(starts);
}

enum qt_read
qt_starts_next(struct qt_starts *starts, struct qt_start_batch *batch)
{
	const enum qt_read got = starts->next(starts, batch);

	return extend(starts->extent, got, batch->times, batch->count);
}

struct qt_stamps *
qt_stamps_open(struct qt_trace *trace, enum qt_stream stream)
{
	struct qt_stamps *const stamps = trace->storage->open_stamps(trace, stream);

	if (stamps != nullptr)
		stamps->extent = &trace->extents[stream];
	return stamps;
}

void
qt_stamps_close(struct qt_stamps *stamps)
{
	if (stamps != nullptr)
		stamps->close(stamps);
}

void
qt_stamps_begin_at(struct qt_stamps *stamps, uint64_t time)
{
	stamps->wanted_from = time;
}

enum qt_read
qt_stamps_next(struct qt_stamps *stamps, struct qt_stamp_batch *batch)
{
	const enum qt_read got = stamps->next(stamps, batch);

	return extend(stamps->extent, got, batch->times, batch->count);
}

struct qt_events *
qt_events_open(struct qt_trace *trace)
{
	struct qt_events *const events = trace->storage->open_events(trace);

	if (events != nullptr)
		events->extent = &trace->extents[QT_STREAM_PID];
	return events;
}

void
qt_events_close(struct qt_events *events)
{
	if (events != nullptr)
		events->close(events);
}

enum qt_read
qt_events_next(struct qt_events *events, struct qt_event *event)
{
	return extend(events->extent, events->next(events, event), &event->time, 1);
}

struct qt_traps *
qt_traps_open(struct qt_trace *trace)
{
	struct qt_traps *const traps = trace->storage->open_traps(trace);

	if (traps != nullptr)
		traps->extent = &trace->extents[QT_STREAM_EXC];
	return traps;
}

void
qt_traps_close(struct qt_traps *traps)
{
	if (traps != nullptr)
		traps->close(traps);
}

enum qt_read
qt_traps_next(struct qt_traps *traps, struct qt_trap *trap)
{
	return extend(traps->extent, traps->next(traps, trap), &trap->time, 1);
}

void
qt_traps_reject(struct qt_traps *traps)
{
	traps->reject(traps);
	traps->extent->is_damaged = true;
}

struct qt_calls *
qt_calls_open(struct qt_trace *trace)
{
	struct qt_calls *const calls = trace->storage->open_calls(trace);

	if (calls != nullptr)
		calls->extent = &trace->extents[QT_STREAM_METHOD];
	return calls;
}

void
qt_calls_close(struct qt_calls *calls)
{
	if (calls != nullptr)
		calls->close(calls);
}

enum qt_read
qt_calls_next(struct qt_calls *calls, struct qt_call *call)
{
	return extend(calls->extent, calls->next(calls, call), &call->time, 1);
}
