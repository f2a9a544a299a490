#include "qtrace/emulator/bb.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"

/* A chunk of records whose numbers are all this short cannot overflow the time. */
constexpr int ORDINARY_BITS = 28;

struct qt_runs {
	struct cursor cursor;
	struct report *report;
	struct readahead *readahead;
	uint64_t time; /* of the last record */
	uint64_t block;
};

/* A record with its deltas added up, but not yet checked. */
struct record {
	uint64_t block;
	uint64_t delay;
	uint64_t repeats;
	uint64_t stride;
};

static ALWAYS_INLINE struct record
decode(const uint8_t **at, uint64_t previous_block)
{
	struct record record;

	record.block = previous_block + (uint64_t)qt_signed_varint(at);
	record.delay = qt_varint(at);
	record.repeats = qt_varint(at);
	record.stride = record.repeats > 0 ? qt_varint(at) : 0;
	return record;
}

static ALWAYS_INLINE struct qt_run
run_of(const struct record *record, uint64_t time)
{
	return (struct qt_run){ time, record->stride, (uint32_t)record->repeats,
		(uint32_t)record->block };
}

/* Decode the records that need no care: away from the end of the buffer, and with short numbers. */
static void
read_ordinary(struct qt_runs *runs, struct qt_run_chunk *chunk)
{
	if (cursor_fill(&runs->cursor, QT_RUN_LIMIT) < QT_RUN_LIMIT ||
		runs->time > QT_TIME_LIMIT / 2)
		return;

	const uint8_t *const safe_end = runs->cursor.end - QT_RUN_LIMIT;
	const uint8_t *at = runs->cursor.at;
	struct qt_run *run = &chunk->runs[chunk->count];
	uint64_t time = runs->time;
	uint64_t block = runs->block;

	for (; at < safe_end && run < &chunk->runs[QT_CHUNK_RUNS]; run++) {
		const uint8_t *next = at;
		const struct record record = decode(&next, block);

		if (unlikely(((record.block - 1) | record.delay | record.repeats | record.stride) >>
			    ORDINARY_BITS))
			break;
		at = next;
		block = record.block;
		time += record.delay;
		*run = run_of(&record, time);
	}
	chunk->count = (size_t)(run - chunk->runs);
	runs->cursor.at = at;
	runs->time = time;
	runs->block = block;
}

static bool
is_in_range(const struct record *record, uint64_t time)
{
	uint64_t last;

	return record->block <= UINT32_MAX && record->repeats <= UINT32_MAX &&
		!ckd_mul(&last, record->repeats, record->stride) &&
		!ckd_add(&last, last, record->delay) && last <= QT_TIME_LIMIT - time;
}

/* Block 0 is no execution: it gives the final time, and only the closing zeros may follow it. */
static void
read_end_marker(struct qt_runs *runs, struct qt_run_chunk *chunk, const struct record *record)
{
	if (record->repeats > 0 ||
		cursor_fill(&runs->cursor, QT_RUNS_CLOSING_ZEROS + 1) > QT_RUNS_CLOSING_ZEROS ||
		qt_stream_next(&runs->cursor, QT_RUNS_CLOSING_ZEROS) == QT_RECORD) {
		cursor_fail(&runs->cursor, "the end marker is not the last record");
		return;
	}
	runs->time += record->delay;
	chunk->is_final = true;
}

/* Read any one record, or the end. Returns false if nothing more can follow. */
static bool
read_carefully(struct qt_runs *runs, struct qt_run_chunk *chunk)
{
	struct cursor *const cursor = &runs->cursor;
	const enum qt_read got = qt_stream_next(cursor, QT_RUNS_CLOSING_ZEROS);

	/* The writer leaves out the end marker if the last record is at the final time. */
	chunk->is_final = got == QT_END;
	if (got != QT_RECORD)
		return false;
	(void)cursor_fill(cursor, QT_RUN_LIMIT);

	const struct record record = decode(&cursor->at, runs->block);

	qt_stream_check_overrun(cursor);
	if (!is_in_range(&record, runs->time))
		cursor_fail(cursor, "a number is invalid or out of range");
	if (cursor_failed(cursor))
		return false;
	if (record.block == 0) {
		read_end_marker(runs, chunk, &record);
		return false;
	}
	runs->block = record.block;
	runs->time += record.delay;
	chunk->runs[chunk->count++] = run_of(&record, runs->time);
	return true;
}

/* A readahead_producer. */
static bool
fill_chunk(void *source, void *destination)
{
	struct qt_runs *const runs = source;
	struct qt_run_chunk *const chunk = destination;
	bool more = true;

	chunk->count = 0;
	chunk->is_final = false;
	while (more && chunk->count < QT_CHUNK_RUNS) {
		read_ordinary(runs, chunk);
		if (chunk->count < QT_CHUNK_RUNS)
			more = read_carefully(runs, chunk);
	}
	chunk->horizon = runs->time;
	return more;
}

struct qt_runs *
qt_runs_open(struct qt_trace *trace)
{
	struct qt_runs *const runs = allocate(1, sizeof(*runs));

	if (!qt_stream_open(trace, QT_STREAM_BB, &runs->cursor)) {
		qt_runs_close(runs);
		return nullptr;
	}
	runs->report = trace->report;
	runs->readahead = readahead_open(
		fill_chunk, runs, sizeof(struct qt_run_chunk), !qt_runs_may_wait(runs));
	return runs;
}

void
qt_runs_close(struct qt_runs *runs)
{
	if (runs == nullptr)
		return;
	readahead_close(runs->readahead);
	cursor_close(&runs->cursor);
	free(runs);
}

bool
qt_runs_may_wait(const struct qt_runs *runs)
{
	return input_may_wait(runs->cursor.input);
}

const struct qt_run_chunk *
qt_runs_next(struct qt_runs *runs)
{
	return readahead_next(runs->readahead);
}

enum qt_read
qt_runs_finish(struct qt_runs *runs, const char *problem, uint64_t certain_until)
{
	readahead_close(runs->readahead);
	runs->readahead = nullptr;
	if (problem != nullptr)
		report_add(runs->report, STATUS_DAMAGED, "%s: time %" PRIu64 ": %s",
			input_name(runs->cursor.input), certain_until, problem);
	else if (cursor_failed(&runs->cursor))
		cursor_report(&runs->cursor, runs->report, "blocks are unknown after time %" PRIu64,
			certain_until);
	else
		return QT_END;
	return QT_DAMAGE;
}
