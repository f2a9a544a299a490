/* Pass the readers' calls on to a storage's sequences, and note how far each has been read. */
#include "qtrace/storage.h"

/* Note the result of a read, and return it. The times are looked at only if there are records. */
static enum qt_read
extend(struct qt_read_state *read_state, enum qt_read got, const uint64_t *times, size_t count)
{
	read_state->is_damaged |= got == QT_DAMAGE;
	if (got == QT_RECORD) {
		read_state->records += count;
		read_state->last_time = times[count - 1];
	}
	return got;
}

struct qt_block_times *
qt_block_times_open(struct qt_trace *trace)
{
	struct qt_block_times *const block_times = trace->storage->open_block_times(trace);

	if (block_times != nullptr)
		block_times->read_state = &trace->read_states[QT_STREAM_BB];
	return block_times;
}

void
qt_block_times_close(struct qt_block_times *block_times)
{
	if (block_times != nullptr)
		block_times->close(block_times);
}

enum qt_read
qt_block_times_next(struct qt_block_times *block_times, struct qt_block_batch *batch)
{
	const enum qt_read got = block_times->next(block_times, batch);

	return extend(block_times->read_state, got, batch->times, batch->count);
}

struct qt_timestamps *
qt_timestamps_open(struct qt_trace *trace, enum qt_stream stream)
{
	struct qt_timestamps *const timestamps = trace->storage->open_timestamps(trace, stream);

	if (timestamps != nullptr)
		timestamps->read_state = &trace->read_states[stream];
	return timestamps;
}

void
qt_timestamps_close(struct qt_timestamps *timestamps)
{
	if (timestamps != nullptr)
		timestamps->close(timestamps);
}

void
qt_timestamps_begin_at(struct qt_timestamps *timestamps, uint64_t time)
{
	timestamps->wanted_from = time;
}

enum qt_read
qt_timestamps_next(struct qt_timestamps *timestamps, struct qt_timestamp_batch *batch)
{
	const enum qt_read got = timestamps->next(timestamps, batch);

	return extend(timestamps->read_state, got, batch->times, batch->count);
}

struct qt_events *
qt_events_open(struct qt_trace *trace)
{
	struct qt_events *const events = trace->storage->open_events(trace);

	if (events != nullptr)
		events->read_state = &trace->read_states[QT_STREAM_PID];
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
	return extend(events->read_state, events->next(events, event), &event->time, 1);
}

struct qt_raw_exceptions *
qt_raw_exceptions_open(struct qt_trace *trace)
{
	struct qt_raw_exceptions *const raw_exceptions = trace->storage->open_raw_exceptions(trace);

	if (raw_exceptions != nullptr)
		raw_exceptions->read_state = &trace->read_states[QT_STREAM_EXC];
	return raw_exceptions;
}

void
qt_raw_exceptions_close(struct qt_raw_exceptions *raw_exceptions)
{
	if (raw_exceptions != nullptr)
		raw_exceptions->close(raw_exceptions);
}

enum qt_read
qt_raw_exceptions_next(struct qt_raw_exceptions *raw_exceptions, struct qt_raw_exception *raw)
{
	return extend(raw_exceptions->read_state, raw_exceptions->next(raw_exceptions, raw),
		&raw->time, 1);
}

void
qt_raw_exceptions_reject(struct qt_raw_exceptions *raw_exceptions)
{
	raw_exceptions->reject(raw_exceptions);
	raw_exceptions->read_state->is_damaged = true;
}

struct qt_calls *
qt_calls_open(struct qt_trace *trace)
{
	struct qt_calls *const calls = trace->storage->open_calls(trace);

	if (calls != nullptr)
		calls->read_state = &trace->read_states[QT_STREAM_METHOD];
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
	return extend(calls->read_state, calls->next(calls, call), &call->time, 1);
}
