/* qtrace.insn, qtrace.load and qtrace.store: decoded ahead of the reader, on another thread. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"
#include "base/series.h"
#include "qtrace/emulator/stream.h"

constexpr size_t RECORD_LIMIT = 2 * QT_VARINT_LIMIT;
constexpr size_t CHUNK_SIZE = 8192;
/* A chunk of records whose delays are all this short cannot overflow the time. */
constexpr int ORDINARY_BITS = 28;
/* A run whose two numbers are a byte each is written out in groups, and so overshoots. */
constexpr int SHORT_RUN = 128;
constexpr int GROUP = 8;

struct chunk {
	size_t count;
	uint64_t times[CHUNK_SIZE + SHORT_RUN];
	uint64_t addresses[]; /* CHUNK_SIZE of them, in a chunk of accesses */
};

struct timestamps {
	struct qt_timestamps sequence;
	enum qt_stream stream;
	struct report *report;
	struct readahead *readahead;
	enum qt_read state;

	/* The decoding thread's. */
	struct cursor cursor;
	uint64_t time;
	uint32_t address;
	uint64_t delay, starts_left; /* of a run that did not fit its chunk */
};

/* Where the records that need no care end: those away from the end of the buffer and of time. */
static const uint8_t *
end_of_ordinary(struct timestamps *timestamps)
{
	if (cursor_fill(&timestamps->cursor, RECORD_LIMIT) < RECORD_LIMIT ||
		timestamps->time > QT_TIME_LIMIT / 2)
		return timestamps->cursor.at;
	return timestamps->cursor.end - RECORD_LIMIT;
}

static void
read_short_runs(struct timestamps *timestamps, struct chunk *chunk)
{
	const uint8_t *const end = end_of_ordinary(timestamps);
	const uint8_t *at = timestamps->cursor.at;
	uint64_t time = timestamps->time;
	size_t count = chunk->count;

	for (; at < end && count < CHUNK_SIZE && (at[0] | at[1]) < SHORT_RUN; at += 2) {
		const uint64_t delay = at[0];
		const size_t length = at[1] + 1U;
		uint64_t *to = chunk->times + count;
		u64_pair next = { time + delay, time + 2 * delay };

		do {
#pragma GCC unroll 4
			for (size_t i = 0; i < GROUP; i += 2, next += 2 * delay)
				*(u64_pair *)(to + i) = next;
			to += GROUP;
		} while (to < chunk->times + count + length);
		time += length * delay;
		count += length;
	}
	timestamps->cursor.at = at;
	timestamps->time = time;
	chunk->count = count;
}

/* Returns false at the end, which has no mark. */
static bool
read_run(struct timestamps *timestamps)
{
	struct cursor *const cursor = &timestamps->cursor;

	if (qt_stream_next(cursor, 0) != QT_RECORD)
		return false;

	const uint64_t delay = qt_stream_number(cursor, QT_TIME_LIMIT);
	const uint64_t length = qt_stream_number(cursor, UINT32_MAX) + 1;
	uint64_t duration;

	if (ckd_mul(&duration, delay, length) || duration > QT_TIME_LIMIT - timestamps->time ||
		(delay == 0 && length > QT_BLOCK_LIMIT))
		cursor_fail(cursor, "a number is invalid or out of range");
	timestamps->delay = delay;
	timestamps->starts_left = length;
	return !cursor_failed(cursor);
}

static void
pass_short_runs(struct timestamps *timestamps, uint64_t until)
{
	const uint8_t *const end = end_of_ordinary(timestamps);
	const uint8_t *at = timestamps->cursor.at;
	uint64_t time = timestamps->time;

	for (; at < end && (at[0] | at[1]) < SHORT_RUN && time + at[0] * (at[1] + 1UL) < until;
		at += 2)
		time += at[0] * (at[1] + 1UL);
	timestamps->cursor.at = at;
	timestamps->time = time;
}

/* Pass the runs that end before the wanted time. Returns false if the stream does. */
static bool
pass_runs(struct timestamps *timestamps)
{
	const uint64_t until = timestamps->sequence.wanted_from;

	while (timestamps->time + timestamps->delay * timestamps->starts_left < until) {
		timestamps->time += timestamps->delay * timestamps->starts_left;
		timestamps->starts_left = 0;
		pass_short_runs(timestamps, until);
		if (!read_run(timestamps))
			return false;
	}
	return true;
}

/* A readahead_producer. */
static bool
fill_with_starts(void *source, void *destination)
{
	struct timestamps *const timestamps = source;
	struct chunk *const chunk = destination;

	chunk->count = 0;
	if (!pass_runs(timestamps))
		return false;
	for (;;) {
		for (; timestamps->starts_left > 0 && chunk->count < CHUNK_SIZE;
			timestamps->starts_left--)
			chunk->times[chunk->count++] = timestamps->time += timestamps->delay;
		read_short_runs(timestamps, chunk);
		if (chunk->count >= CHUNK_SIZE)
			return true;
		if (!read_run(timestamps))
			return false;
	}
}

static void
read_ordinary_accesses(struct timestamps *timestamps, struct chunk *chunk)
{
	const uint8_t *const end = end_of_ordinary(timestamps);
	const uint8_t *at = timestamps->cursor.at;
	uint64_t time = timestamps->time;
	uint32_t address = timestamps->address;
	size_t count = chunk->count;

	for (; at < end && count < CHUNK_SIZE; count++) {
		const uint8_t *next = at;
		const int64_t step = qt_signed_varint(&next);
		const uint64_t delay = qt_varint(&next);

		if (unlikely(step == INT64_MAX || delay >> ORDINARY_BITS))
			break;
		at = next;
		chunk->addresses[count] = address += (uint32_t)step;
		chunk->times[count] = time += delay;
	}
	timestamps->cursor.at = at;
	timestamps->time = time;
	timestamps->address = address;
	chunk->count = count;
}

/* A readahead_producer. */
static bool
fill_with_accesses(void *source, void *destination)
{
	struct timestamps *const timestamps = source;
	struct cursor *const cursor = &timestamps->cursor;
	struct chunk *const chunk = destination;

	for (chunk->count = 0;; chunk->count++) {
		read_ordinary_accesses(timestamps, chunk);
		if (chunk->count == CHUNK_SIZE)
			return true;
		if (qt_stream_next(cursor, QT_ACCESS_CLOSING_ZEROS) != QT_RECORD)
			return false;
		timestamps->address = qt_stream_step(cursor, timestamps->address);
		timestamps->time += qt_stream_number(cursor, QT_TIME_LIMIT - timestamps->time);
		if (cursor_failed(cursor))
			return false;
		chunk->addresses[chunk->count] = timestamps->address;
		chunk->times[chunk->count] = timestamps->time;
	}
}

static enum qt_read
next_timestamps(struct qt_timestamps *sequence, struct qt_timestamp_batch *batch)
{
	struct timestamps *const timestamps = (struct timestamps *)sequence;
	const bool is_insn = timestamps->stream == QT_STREAM_INSN;
	const struct chunk *const chunk = readahead_next(timestamps->readahead);

	*batch = (struct qt_timestamp_batch){};
	if (chunk != nullptr && chunk->count > 0) {
		*batch = (struct qt_timestamp_batch){ chunk->count, chunk->times,
			is_insn ? nullptr : chunk->addresses, nullptr };
	} else if (timestamps->state == QT_RECORD) {
		timestamps->state = cursor_failed(&timestamps->cursor) ? QT_DAMAGE : QT_END;
		if (timestamps->state == QT_DAMAGE)
			cursor_report(&timestamps->cursor, timestamps->report,
				"%ss are unknown after time %" PRIu64,
				is_insn ? "instruction" : qt_stream_name(timestamps->stream),
				timestamps->time);
	}
	return timestamps->state;
}

static void
close_timestamps(struct qt_timestamps *sequence)
{
	struct timestamps *const timestamps = (struct timestamps *)sequence;

	readahead_close(timestamps->readahead);
	cursor_close(&timestamps->cursor);
	free(timestamps);
}

struct qt_timestamps *
qt_decode_timestamps(struct qt_trace *trace, enum qt_stream stream)
{
	struct cursor cursor;

	if (!qt_stream_open(trace, stream, &cursor))
		return nullptr;

	struct timestamps *const timestamps = allocate(1, sizeof(*timestamps));
	const bool is_insn = stream == QT_STREAM_INSN;

	*timestamps = (struct timestamps){
		.sequence = { .next = next_timestamps, .close = close_timestamps },
		.stream = stream,
		.report = trace->report,
		.readahead = readahead_open(is_insn ? fill_with_starts : fill_with_accesses,
			timestamps,
			sizeof(struct chunk) + (is_insn ? 0 : CHUNK_SIZE * sizeof(uint64_t)),
			!input_may_wait(cursor.input)),
		.state = QT_RECORD,
		.cursor = cursor,
	};
	return &timestamps->sequence;
}
