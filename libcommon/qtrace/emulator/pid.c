/* qtrace.pid: process, thread and mapping events. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/emulator/encoder.h"

constexpr int CLOSING_ZEROS = 2;
/* For one event. Linux allows a command line a quarter of the stack, 2 MiB by default. */
constexpr size_t TEXT_BYTES_LIMIT = 4 << 20;
constexpr size_t TEXT_COUNT_LIMIT = 1 << 19;
constexpr size_t FIELDS_LIMIT = 4;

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

struct events {
	struct qt_events sequence;
	struct cursor cursor;
	struct report *report;
	uint64_t time;
	struct buffer bytes; /* of the last event's texts */
	struct text *texts;
	size_t text_capacity;
};

static void
close_events(void *sequence)
{
	struct events *const events = sequence;

	cursor_close(&events->cursor);
	buffer_free(&events->bytes);
	free(events->texts);
	free(events);
}

static void
read_texts(struct events *events, struct qt_event *event, size_t count)
{
	events->bytes.length = 0;
	for (size_t i = 0; i < count; i++) {
		const size_t length = (size_t)qt_stream_number(
			&events->cursor, TEXT_BYTES_LIMIT - events->bytes.length);
		const uint8_t *const bytes = cursor_take(&events->cursor, length);

		if (bytes == nullptr)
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
read_field(struct events *events, struct qt_event *event, enum field field)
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
read_event(struct events *events, struct qt_event *event)
{
	const uint64_t delay = qt_stream_number(&events->cursor, QT_TIME_LIMIT - events->time);
	const uint64_t type = qt_stream_number(&events->cursor, UINT64_MAX);

	/* Records have no length, so nothing after an unknown one can be read. */
	if (type >= countof(layouts) || layouts[type].fields[0] == NO_MORE) {
		cursor_fail(&events->cursor, "unknown event type %" PRIu64, type);
		return;
	}
	*event = qt_blank_event(layouts[type].kind, events->time + delay);
	for (size_t i = 0; i < FIELDS_LIMIT; i++)
		read_field(events, event, layouts[type].fields[i]);
}

static enum qt_read
next_event(struct qt_events *sequence, struct qt_event *event)
{
	struct events *const events = (struct events *)sequence;

	/* A lost event may have had the same time as the last good one. */
	event->time = events->time;
	if (cursor_failed(&events->cursor))
		return QT_DAMAGE;

	const enum qt_read got = qt_stream_next(&events->cursor, CLOSING_ZEROS);

	if (got == QT_RECORD)
		read_event(events, event);
	if (cursor_failed(&events->cursor)) {
		cursor_report(&events->cursor, events->report,
			"threads are unknown from time %" PRIu64 " on", events->time);
		event->time = events->time;
		return QT_DAMAGE;
	}
	if (got == QT_RECORD)
		events->time = event->time;
	return got;
}

struct qt_events *
qt_decode_events(struct qt_trace *trace)
{
	struct events *const events = allocate(1, sizeof(*events));

	events->sequence = (struct qt_events){ .next = next_event, .close = close_events };
	events->report = trace->report;
	if (qt_stream_open(trace, QT_STREAM_PID, &events->cursor))
		return &events->sequence;
	close_events(events);
	return nullptr;
}

static void
encode_event(struct qt_encoder *encoder, const struct qt_event *event)
{
	const uint64_t numbers[] = {
		[PID] = event->arg,
		[TGID] = event->tgid,
		[STATUS] = (uint64_t)(int32_t)event->arg,
		[START] = event->start,
		[END] = event->end,
		[FILE_OFFSET] = event->file_offset,
		[ARGUMENTS] = event->text_count,
	};
	size_t type = 0;

	while (layouts[type].fields[0] == NO_MORE || layouts[type].kind != event->kind)
		type++;
	qt_put_number(encoder, type);
	for (size_t i = 0; i < FIELDS_LIMIT; i++)
		if (layouts[type].fields[i] != NO_MORE && layouts[type].fields[i] != TEXT)
			qt_put_number(encoder, numbers[layouts[type].fields[i]]);
	for (size_t i = 0; i < event->text_count; i++) {
		qt_put_number(encoder, event->texts[i].length);
		buffer_add(&encoder->bytes, event->texts[i]);
	}
}

bool
qt_encode_events(struct qt_encoder *encoder)
{
	struct qt_events *const events = qt_events_open(encoder->trace);
	struct qt_event event;
	enum qt_read got;

	if (events == nullptr)
		return false;
	for (uint64_t time = 0; (got = qt_events_next(events, &event)) == QT_RECORD;
		time = event.time) {
		qt_put_number(encoder, event.time - time);
		encode_event(encoder, &event);
		qt_encoder_spill(encoder);
	}
	qt_encoder_end(encoder, got, CLOSING_ZEROS);
	qt_events_close(events);
	return true;
}
