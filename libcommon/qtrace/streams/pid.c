/* qtrace.pid: process, thread and mapping events. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/streams/stream.h"

enum {
	CLOSING_ZEROS = 2,
	/* For one event. Linux allows a command line a quarter of the stack, 2 MiB by default. */
	TEXT_BYTES_LIMIT = 4 << 20,
	TEXT_COUNT_LIMIT = 1 << 19,
	FIELDS_LIMIT = 4,
};

enum field { NO_MORE, PID, TGID, STATUS, START, END, FILE_OFFSET, TEXT, ARGUMENTS };

/* By the type number in the file. */
static const struct layout {
	enum qt_event_kind kind;
	enum field fields[FIELDS_LIMIT];
} layouts[] = {
	[1] = { QT_FORK, { TGID, PID } },
	[2] = { QT_CLONE, { TGID, PID } },
	[3] = { QT_SWITCH, { PID } },
	[4] = { QT_EXEC, { ARGUMENTS } },
	[5] = { QT_MMAP, { START, END, FILE_OFFSET, TEXT } },
	[6] = { QT_EXIT, { STATUS } },
	[7] = { QT_KTHREAD, { TGID, PID, TEXT } },
	[8] = { QT_SYMBOL_ADD, { START, TEXT } },
	[9] = { QT_SYMBOL_REMOVE, { START } },
	[10] = { QT_MUNMAP, { START, END } },
	[12] = { QT_NAME, { PID, TEXT } },
};

struct qt_events {
	struct cursor cursor;
	struct report *report;
	struct qt_extent *extent;
	uint64_t time;
	struct buffer bytes; /* of the last event's texts */
	struct text *texts;
	size_t text_capacity;
};

struct qt_events *
qt_events_open(struct qt_trace *trace)
{
	struct qt_events *const events = allocate(1, sizeof(*events));

	events->report = trace->report;
	events->extent = &trace->extents[QT_STREAM_PID];
	if (qt_stream_open(trace, QT_STREAM_PID, &events->cursor))
		return events;
	qt_events_close(events);
	return NULL;
}

void
qt_events_close(struct qt_events *events)
{
	if (events == NULL)
		return;
	cursor_close(&events->cursor);
	buffer_free(&events->bytes);
	free(events->texts);
	free(events);
}

static void
read_texts(struct qt_events *events, struct qt_event *event, size_t count)
{
	events->bytes.length = 0;
	for (size_t i = 0; i < count; i++) {
		const size_t length = (size_t)qt_stream_number(
			&events->cursor, TEXT_BYTES_LIMIT - events->bytes.length);
		const uint8_t *const bytes = cursor_take(&events->cursor, length);

		if (bytes == NULL)
			return;
		buffer_add(&events->bytes, (struct text){ (const char *)bytes, length });
		events->texts = grow(
			events->texts, &events->text_capacity, i + 1, sizeof(struct text));
		events->texts[i].length = length;
	}

	/* Only now has the buffer stopped moving. */
	const char *next = buffer_reserve(&events->bytes, 0) - events->bytes.length;

	for (size_t i = 0; i < count; next += events->texts[i++].length)
		events->texts[i].bytes = next;
	event->texts = events->texts;
	event->text_count = count;
}

static void
read_field(struct qt_events *events, struct qt_event *event, enum field field)
{
	struct cursor *const cursor = &events->cursor;

	switch (field) {
	case NO_MORE:
		break;
	case PID:
		event->arg = qt_stream_number(cursor, UINT32_MAX);
		break;
	case TGID:
		event->tgid = qt_stream_number(cursor, UINT32_MAX);
		break;
	case STATUS: /* a C int, which the writer widens with its sign */
		event->arg = (uint32_t)qt_stream_number(cursor, UINT64_MAX);
		break;
	case START:
		event->start = qt_stream_number(cursor, UINT32_MAX);
		break;
	case END:
		event->end = qt_stream_number(cursor, UINT32_MAX + UINT64_C(1));
		break;
	case FILE_OFFSET:
		event->file_offset = qt_stream_number(cursor, INT64_MAX);
		break;
	case TEXT:
		read_texts(events, event, 1);
		break;
	case ARGUMENTS:
		read_texts(events, event, (size_t)qt_stream_number(cursor, TEXT_COUNT_LIMIT));
		break;
	}
}

static void
read_event(struct qt_events *events, struct qt_event *event)
{
	const uint64_t delay = qt_stream_number(&events->cursor, QT_TIME_LIMIT - events->time);
	const uint64_t type = qt_stream_number(&events->cursor, UINT64_MAX);

	/* Records have no length, so nothing after an unknown one can be read. */
	if (type >= COUNT_OF(layouts) || layouts[type].fields[0] == NO_MORE) {
		cursor_fail(&events->cursor, "unknown event type %" PRIu64, type);
		return;
	}
	*event = (struct qt_event){
		.kind = layouts[type].kind,
		.time = events->time + delay,
		.arg = NUMBER_NONE,
		.tgid = NUMBER_NONE,
		.start = NUMBER_NONE,
		.end = NUMBER_NONE,
		.file_offset = NUMBER_NONE,
	};
	for (size_t i = 0; i < FIELDS_LIMIT; i++)
		read_field(events, event, layouts[type].fields[i]);
}

enum qt_read
qt_events_next(struct qt_events *events, struct qt_event *event)
{
	if (cursor_failed(&events->cursor))
		return QT_DAMAGE;

	const enum qt_read got = qt_stream_next(&events->cursor, CLOSING_ZEROS);

	if (got == QT_RECORD)
		read_event(events, event);
	if (cursor_failed(&events->cursor)) {
		cursor_report(&events->cursor, events->report,
			"threads are unknown from time %" PRIu64 " on", events->time);
		events->extent->is_damaged = true;
		return QT_DAMAGE;
	}
	if (got == QT_RECORD)
		events->time = event->time;
	return qt_extend(events->extent, got, &events->time, 1);
}
