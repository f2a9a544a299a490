/* The events, exceptions and calls of an archive, a record at a time. */
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/records.h"
#include "qtrace/qtz/sequences.h"

struct reader {
	union {
		struct qt_events events;
		struct qt_raw_exceptions raw_exceptions;
		struct qt_calls calls;
	} sequence;
	struct qtz_feed feed;
	struct qt_trace *trace;
	struct qtz_record record;
	uint64_t time;   /* of the last record */
	uint64_t recnum; /* of the last exception */
	bool is_rejected;
};

static struct reader *
open_reader(struct qt_trace *trace, enum qtz_kind kind)
{
	struct reader *const reader = allocate(1, sizeof(*reader));

	qtz_feed_open(&reader->feed, qtz_file_of(trace), kind);
	reader->trace = trace;
	return reader;
}

static void
close_reader(void *sequence)
{
	struct reader *const reader = sequence;

	if (reader->feed.ending == QTZ_CUT)
		reader->trace->read_states[reader->feed.kind].is_damaged = true;
	qtz_feed_close(&reader->feed);
	free(reader);
}

/* Read the next record. Each starts with its time, which must not go back between sections. */
static bool
advance(struct reader *reader)
{
	if (!qtz_feed_next(&reader->feed, &reader->record))
		return false;
	return reader->record.numbers[0] >= reader->time || qtz_feed_reject(&reader->feed);
}

/* Pass on the record just read if it is well formed, or else end the feed. */
static bool
admit(struct reader *reader, bool is_well_formed)
{
	if (!is_well_formed)
		return qtz_feed_reject(&reader->feed);
	reader->time = reader->record.numbers[0];
	return true;
}

/*
 * The blocks of a cut archive end where its exceptions and calls do, so no block lacks any. Those
 * streams count as damaged only once they are closed.
 */
static enum qt_read
finish_with_blocks(struct reader *reader)
{
	return reader->feed.ending == QTZ_CUT && !reader->feed.file->is_being_restored ?
		QT_END :
		qtz_feed_finish(&reader->feed, reader->trace->report);
}

static enum qt_read
next_event(struct qt_events *sequence, struct qt_event *event)
{
	struct reader *const reader = (struct reader *)sequence;

	if (advance(reader) && admit(reader, qtz_event_of(&reader->record, event)))
		return QT_RECORD;
	event->time = reader->time;
	if (reader->feed.ending == QTZ_CUT)
		event->time = max_u64(event->time, qtz_file_horizon(reader->feed.file));
	return qtz_feed_finish(&reader->feed, reader->trace->report);
}

struct qt_events *
qtz_events_open(struct qt_trace *trace)
{
	struct reader *const reader = open_reader(trace, QTZ_EVENTS);

	reader->sequence.events = (struct qt_events){ .next = next_event, .close = close_reader };
	return &reader->sequence.events;
}

static enum qt_read
next_raw_exception(struct qt_raw_exceptions *sequence, struct qt_raw_exception *raw)
{
	struct reader *const reader = (struct reader *)sequence;

	if (reader->is_rejected)
		return QT_DAMAGE;
	if (!advance(reader) ||
		!admit(reader,
			qtz_raw_exception_of(&reader->record, raw) &&
				raw->recnum >= reader->recnum))
		return finish_with_blocks(reader);
	reader->recnum = raw->recnum;
	return QT_RECORD;
}

static void
reject_raw_exception(struct qt_raw_exceptions *sequence)
{
	struct reader *const reader = (struct reader *)sequence;

	qt_reject(reader->trace, QT_STREAM_EXC, reader->time,
		"a record does not fit qtrace.bb, which may be from another run; exceptions are unknown from there on");
	reader->is_rejected = true;
}

struct qt_raw_exceptions *
qtz_raw_exceptions_open(struct qt_trace *trace)
{
	struct reader *const reader = open_reader(trace, QTZ_RAW_EXCEPTIONS);

	reader->sequence.raw_exceptions = (struct qt_raw_exceptions){
		.next = next_raw_exception, .reject = reject_raw_exception, .close = close_reader
	};
	return &reader->sequence.raw_exceptions;
}

static enum qt_read
next_call(struct qt_calls *sequence, struct qt_call *call)
{
	struct reader *const reader = (struct reader *)sequence;

	if (advance(reader) && admit(reader, qtz_call_of(&reader->record, call)))
		return QT_RECORD;
	return finish_with_blocks(reader);
}

struct qt_calls *
qtz_calls_open(struct qt_trace *trace)
{
	struct reader *const reader = open_reader(trace, QTZ_CALLS);

	reader->sequence.calls = (struct qt_calls){ .next = next_call, .close = close_reader };
	return &reader->sequence.calls;
}
