/* qtrace.insn, qtrace.load and qtrace.store: decoded ahead of the reader, on another thread. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"
#include "qtrace/emulator/stream.h"

constexpr size_t RECORD_LIMIT = 2 * QT_VARINT_LIMIT;
constexpr size_t PARCEL_SIZE = 8192;
/* A parcel of records whose delays are all this short cannot overflow the time. */
constexpr int ORDINARY_BITS = 28;
/* A run whose two numbers are a byte each is written out in groups, and so overshoots. */
constexpr int SHORT_RUN = 128;
constexpr int GROUP = 8;

struct parcel {
	size_t count;
	uint64_t times[PARCEL_SIZE + SHORT_RUN];
	uint64_t addresses[]; /* PARCEL_SIZE of them, in a parcel of accesses */
};

struct stamps {
	struct qt_stamps sequence;
	enum qt_stream stream;
	struct report *report;
	struct relay *relay;
	enum qt_read state;

	/* The decoding thread's. */
	struct cursor cursor;
	uint64_t time;
	uint32_t address;
	uint64_t delay, starts_left; /* of a run that did not fit its parcel */
};

/* Where the records that need no care end: those away from the end of the buffer and of time. */
static const uint8_t *
end_of_ordinary(struct stamps *stamps)
{
	if (cursor_fill(&stamps->cursor, RECORD_LIMIT) < RECORD_LIMIT ||
		stamps->time > QT_TIME_LIMIT / 2)
		return stamps->cursor.at;
	return stamps->cursor.end - RECORD_LIMIT;
}

static void
read_short_runs(struct stamps *stamps, struct parcel *parcel)
{
	typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));

	const uint8_t *const end = end_of_ordinary(stamps);
	const uint8_t *at = stamps->cursor.at;
	uint64_t time = stamps->time;
	size_t count = parcel->count;

	for (; at < end && count < PARCEL_SIZE && (at[0] | at[1]) < SHORT_RUN; at += 2) {
		const uint64_t delay = at[0];
		const size_t length = at[1] + 1U;
		uint64_t *to = parcel->times + count;
		pair next = { time + delay, time + 2 * delay };

		do {
#pragma GCC unroll 4
			for (size_t i = 0; i < GROUP; i += 2, next += 2 * delay)
				*(pair *)(to + i) = next;
			to += GROUP;
		} while (to < parcel->times + count + length);
		time += length * delay;
		count += length;
	}
	stamps->cursor.at = at;
	stamps->time = time;
	parcel->count = count;
}

/* Returns false at the end, which has no mark. */
static bool
read_run(struct stamps *stamps)
{
	struct cursor *const cursor = &stamps->cursor;

	if (qt_stream_next(cursor, 0) != QT_RECORD)
		return false;

	const uint64_t delay = qt_stream_number(cursor, QT_TIME_LIMIT);
	const uint64_t length = qt_stream_number(cursor, UINT32_MAX) + 1;
	uint64_t duration;

	if (ckd_mul(&duration, delay, length) || duration > QT_TIME_LIMIT - stamps->time ||
		(delay == 0 && length > QT_BLOCK_LIMIT))
		cursor_fail(cursor, "a number is invalid or out of range");
	stamps->delay = delay;
	stamps->starts_left = length;
	return !cursor_failed(cursor);
}

static void
pass_short_runs(struct stamps *stamps, uint64_t until)
{
	const uint8_t *const end = end_of_ordinary(stamps);
	const uint8_t *at = stamps->cursor.at;
	uint64_t time = stamps->time;

	for (; at < end && (at[0] | at[1]) < SHORT_RUN && time + at[0] * (at[1] + 1UL) < until;
		at += 2)
		time += at[0] * (at[1] + 1UL);
	stamps->cursor.at = at;
	stamps->time = time;
}

/* Pass the runs that end before the wanted time. Returns false if the stream does. */
static bool
pass_runs(struct stamps *stamps)
{
	const uint64_t until = stamps->sequence.wanted_from;

	while (stamps->time + stamps->delay * stamps->starts_left < until) {
		stamps->time += stamps->delay * stamps->starts_left;
		stamps->starts_left = 0;
		pass_short_runs(stamps, until);
		if (!read_run(stamps))
			return false;
	}
	return true;
}

/* A relay_producer. */
static bool
fill_with_starts(void *source, void *destination)
{
	struct stamps *const stamps = source;
	struct parcel *const parcel = destination;

	parcel->count = 0;
	if (!pass_runs(stamps))
		return false;
	for (;;) {
		for (; stamps->starts_left > 0 && parcel->count < PARCEL_SIZE;
			stamps->starts_left--)
			parcel->times[parcel->count++] = stamps->time += stamps->delay;
		read_short_runs(stamps, parcel);
		if (parcel->count >= PARCEL_SIZE)
			return true;
		if (!read_run(stamps))
			return false;
	}
}

static void
read_ordinary_accesses(struct stamps *stamps, struct parcel *parcel)
{
	const uint8_t *const end = end_of_ordinary(stamps);
	const uint8_t *at = stamps->cursor.at;
	uint64_t time = stamps->time;
	uint32_t address = stamps->address;
	size_t count = parcel->count;

	for (; at < end && count < PARCEL_SIZE; count++) {
		const uint8_t *next = at;
		const int64_t step = qt_signed_varint(&next);
		const uint64_t delay = qt_varint(&next);

		if (unlikely(step == INT64_MAX || delay >> ORDINARY_BITS))
			break;
		at = next;
		parcel->addresses[count] = address += (uint32_t)step;
		parcel->times[count] = time += delay;
	}
	stamps->cursor.at = at;
	stamps->time = time;
	stamps->address = address;
	parcel->count = count;
}

/* A relay_producer. */
static bool
fill_with_accesses(void *source, void *destination)
{
	struct stamps *const stamps = source;
	struct cursor *const cursor = &stamps->cursor;
	struct parcel *const parcel = destination;

	for (parcel->count = 0;; parcel->count++) {
		read_ordinary_accesses(stamps, parcel);
		if (parcel->count == PARCEL_SIZE)
			return true;
		if (qt_stream_next(cursor, QT_ACCESS_CLOSING_ZEROS) != QT_RECORD)
			return false;
		stamps->address = qt_stream_step(cursor, stamps->address);
		stamps->time += qt_stream_number(cursor, QT_TIME_LIMIT - stamps->time);
		if (cursor_failed(cursor))
			return false;
		parcel->addresses[parcel->count] = stamps->address;
		parcel->times[parcel->count] = stamps->time;
	}
}

static enum qt_read
next_stamps(struct qt_stamps *sequence, struct qt_stamp_batch *batch)
{
	struct stamps *const stamps = (struct stamps *)sequence;
	const bool is_insn = stamps->stream == QT_STREAM_INSN;
	const struct parcel *const parcel = relay_next(stamps->relay);

	*batch = (struct qt_stamp_batch){};
	if (parcel != nullptr && parcel->count > 0) {
		*batch = (struct qt_stamp_batch){ parcel->count, parcel->times,
			is_insn ? nullptr : parcel->addresses };
	} else if (stamps->state == QT_RECORD) {
		stamps->state = cursor_failed(&stamps->cursor) ? QT_DAMAGE : QT_END;
		if (stamps->state == QT_DAMAGE)
			cursor_report(&stamps->cursor, stamps->report,
				"%ss are unknown after time %" PRIu64,
				is_insn ? "instruction" : qt_stream_name(stamps->stream),
				stamps->time);
	}
	return stamps->state;
}

static void
close_stamps(struct qt_stamps *sequence)
{
	struct stamps *const stamps = (struct stamps *)sequence;

	relay_close(stamps->relay);
	cursor_close(&stamps->cursor);
	free(stamps);
}

struct qt_stamps *
qt_decode_stamps(struct qt_trace *trace, enum qt_stream stream)
{
	struct cursor cursor;

	if (!qt_stream_open(trace, stream, &cursor))
		return nullptr;

	struct stamps *const stamps = allocate(1, sizeof(*stamps));
	const bool is_insn = stream == QT_STREAM_INSN;

	*stamps = (struct stamps){
		.sequence = { .next = next_stamps, .close = close_stamps },
		.stream = stream,
		.report = trace->report,
		.relay = relay_open(is_insn ? fill_with_starts : fill_with_accesses, stamps,
			sizeof(struct parcel) + (is_insn ? 0 : PARCEL_SIZE * sizeof(uint64_t)),
			!input_may_wait(cursor.input)),
		.state = QT_RECORD,
		.cursor = cursor,
	};
	return &stamps->sequence;
}
