#include "qtrace/exec/blocks.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/series.h"
#include "qtrace/recording.h"

struct qt_blocks {
	struct selection selection;
	unsigned needs;
	struct qt_span span;

	struct qt_block_times *block_times;
	struct qt_counts *counts; /* in their place */
	struct qt_block_batch batch;
	size_t index; /* of the batch's next block */
	uint64_t end_time;

	struct qt_threads *threads;
	struct qt_methods *methods;
	uint64_t next_event_time; /* of either */

	struct qt_raw_exceptions *raw_exceptions;
	struct qt_raw_exception raw; /* the next one */
	enum qt_read raw_exception_state;
	struct qt_raw_exception *taken_raw_exceptions;
	size_t taken_capacity;

	/* The span's arrays, where they cannot point into the batch. */
	uint64_t cycles[QT_BATCH_LIMIT];
	uint64_t recnums[QT_BATCH_LIMIT];
	uint64_t repeats[QT_BATCH_LIMIT];
	uint64_t times[QT_BATCH_LIMIT];
	uint32_t numbers[QT_BATCH_LIMIT];

	/* A batch that is made of counts. */
	uint64_t counted_times[QT_BATCH_LIMIT + 1];
	uint64_t counted_runs[QT_BATCH_LIMIT];
	uint32_t counted_blocks[QT_BATCH_LIMIT + 1];
};

bool
qt_blocks_are_counted(
	const struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	return (needs & QT_NEED_SUMS_ONLY) && range_is_all(selection->time) && qt_has_counts(trace);
}

struct qt_blocks *
qt_blocks_open(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	struct qt_blocks *const blocks = pages_resize(nullptr, 0, sizeof(*blocks));

	blocks->selection = *selection;
	if (needs & QT_NEED_INSIDES)
		blocks->selection.address = RANGE_ALL;
	if (selection->pids != nullptr || (needs & QT_NEED_METHODS))
		needs |= QT_NEED_THREADS;
	if (!range_is_all(blocks->selection.address) || (needs & QT_NEED_INSNS))
		needs |= QT_NEED_CODE;

	const bool is_counted = qt_blocks_are_counted(trace, needs, selection);

	/* A recording has no exceptions, so its blocks ran whole. */
	if (is_counted)
		needs = (needs | QT_NEED_CODE) & ~(unsigned)(QT_NEED_INSNS | QT_NEED_INSIDES);
	blocks->needs = needs;
	blocks->end_time = NUMBER_NONE;
	blocks->span.trace = trace;
	blocks->span.cycles = blocks->cycles;
	blocks->span.recnums = blocks->recnums;
	blocks->next_event_time = needs & QT_NEED_THREADS ? 0 : UINT64_MAX;
	blocks->raw_exception_state = QT_END;

	if (is_counted)
		blocks->counts = qt_counts_open(trace);
	else
		blocks->block_times = qt_block_times_open(trace);
	if ((blocks->block_times == nullptr && blocks->counts == nullptr) ||
		((needs & QT_NEED_THREADS) &&
			(blocks->threads = qt_threads_open(trace, QT_FORGET_THE_DEAD)) ==
				nullptr) ||
		((needs & QT_NEED_METHODS) &&
			(blocks->methods = qt_methods_open(trace, blocks->threads)) == nullptr) ||
		((needs & QT_NEED_INSNS) &&
			(blocks->raw_exceptions = qt_raw_exceptions_open(trace)) == nullptr) ||
		((needs & QT_NEED_CODE) && !qt_code_load(trace))) {
		qt_blocks_close(blocks);
		return nullptr;
	}

	/* An exception that came before the first block cut none short. */
	if (blocks->raw_exceptions != nullptr) {
		do
			blocks->raw_exception_state = qt_raw_exceptions_next(
				blocks->raw_exceptions, &blocks->raw);
		while (blocks->raw_exception_state == QT_RECORD && blocks->raw.recnum == 0);
	}
	return blocks;
}

void
qt_blocks_close(struct qt_blocks *blocks)
{
	if (blocks == nullptr)
		return;
	qt_block_times_close(blocks->block_times);
	qt_counts_close(blocks->counts);
	qt_methods_close(blocks->methods);
	qt_threads_close(blocks->threads);
	qt_raw_exceptions_close(blocks->raw_exceptions);
	free(blocks->taken_raw_exceptions);
	pages_free(blocks, sizeof(*blocks));
}

/* Move the end of a run of the batch back, so that its blocks all start before a time. */
static size_t
end_before(const struct qt_blocks *blocks, size_t end, uint64_t time)
{
	return blocks->index +
		count_below(blocks->batch.times + blocks->index, end - blocks->index, time);
}

static void
add_raw_exception_to_span(struct qt_blocks *blocks)
{
	struct qt_span *const span = &blocks->span;

	span->raw_exceptions = blocks->taken_raw_exceptions = grow(blocks->taken_raw_exceptions,
		&blocks->taken_capacity, span->raw_exception_count + 1,
		sizeof(struct qt_raw_exception));
	blocks->taken_raw_exceptions[span->raw_exception_count++] = blocks->raw;
}

/* Use up the exceptions of the next block, and work out the span's insns from them. */
static uint64_t
take_raw_exceptions(struct qt_blocks *blocks, uint64_t recnum)
{
	const uint64_t next_start = blocks->batch.times[blocks->index + 1];
	uint64_t insns = NUMBER_NONE;

	while (blocks->raw_exception_state == QT_RECORD && blocks->raw.recnum == recnum) {
		if (!qt_raw_exception_fits(&blocks->raw, &blocks->batch, blocks->index))
			qt_raw_exceptions_reject(blocks->raw_exceptions);
		/* A record from the middle of a block only says that tracing paused there. */
		else if (blocks->raw.time == next_start)
			insns = blocks->raw.insns;
		add_raw_exception_to_span(blocks);
		blocks->raw_exception_state = qt_raw_exceptions_next(
			blocks->raw_exceptions, &blocks->raw);
	}
	if (insns == NUMBER_NONE &&
		(blocks->raw_exception_state == QT_DAMAGE || next_start == NUMBER_UNKNOWN))
		return NUMBER_UNKNOWN;
	return insns;
}

/* Bring the methods, the threads and the span up to a time. */
static void
apply_events(struct qt_blocks *blocks, uint64_t time)
{
	struct qt_span *const span = &blocks->span;

	while (blocks->methods != nullptr && qt_methods_step(blocks->methods, time) != nullptr)
		continue;
	blocks->next_event_time = qt_threads_advance(blocks->threads, time);
	span->thread = qt_threads_running(blocks->threads);
	span->state = span->thread != nullptr ? qt_thread_state(span->thread) : 0;
	if (blocks->methods != nullptr) {
		span->method = qt_methods_current(blocks->methods, span->thread);
		blocks->next_event_time = min_u64(
			blocks->next_event_time, qt_methods_next_time(blocks->methods));
	}
}

/* Work out what the next blocks have in common. Returns where in the batch that stops being so. */
static size_t
begin_span(struct qt_blocks *blocks)
{
	const struct qt_block_batch *const batch = &blocks->batch;
	const uint64_t time = batch->times[blocks->index];
	const uint64_t recnum = batch->recnum + blocks->index;
	const struct range window = blocks->selection.time;
	struct qt_span *const span = &blocks->span;
	size_t end = batch->count;

	if (time >= blocks->next_event_time)
		apply_events(blocks, time);
	span->lacks_cycles = batch->times[blocks->index + 1] == NUMBER_UNKNOWN;
	if (!span->lacks_cycles && batch->times[end] == NUMBER_UNKNOWN)
		end--;

	span->raw_exception_count = 0;
	span->insns = blocks->raw_exception_state == QT_DAMAGE ? NUMBER_UNKNOWN : NUMBER_NONE;
	if (blocks->raw_exception_state == QT_RECORD && blocks->raw.recnum == recnum) {
		span->insns = take_raw_exceptions(blocks, recnum);
		return blocks->index + 1;
	}
	if (blocks->raw_exception_state == QT_RECORD)
		end = (size_t)min_u64(end, blocks->raw.recnum - batch->recnum);
	return end_before(blocks, end,
		min_u64(blocks->next_event_time, time < window.from ? window.from : window.to));
}

static void
keep_selected_addresses(struct qt_blocks *blocks)
{
	struct qt_span *const span = &blocks->span;
	const struct range range = blocks->selection.address;
	size_t kept = 0;

	for (size_t i = 0; i < span->count; i++) {
		if (!range_holds(range, qt_span_address(span, i)))
			continue;
		blocks->times[kept] = span->times[i];
		blocks->numbers[kept] = span->blocks[i];
		blocks->cycles[kept] = blocks->cycles[i];
		blocks->repeats[kept] = blocks->repeats[i];
		blocks->recnums[kept++] = blocks->recnums[i];
	}
	span->count = kept;
	span->times = blocks->times;
	span->blocks = blocks->numbers;
}

static void
fill_counted(struct qt_blocks *blocks, size_t start)
{
	struct qt_span *const span = &blocks->span;

	span->repeats = blocks->repeats;
	for (size_t i = 0; i < span->count; i++) {
		blocks->repeats[i] = blocks->counted_runs[start + i];
		blocks->cycles[i] = qt_span_insns(span, i);
	}
}

static void
fill_span(struct qt_blocks *blocks, size_t start, size_t end)
{
	struct qt_span *const span = &blocks->span;
	const size_t count = end - start;
	const uint64_t recnum = blocks->batch.recnum + start;

	span->count = count;
	span->end_time = blocks->batch.times[end];
	span->times = blocks->batch.times + start;
	span->blocks = blocks->batch.blocks + start;
	if (blocks->counts != nullptr)
		fill_counted(blocks, start);
	else if (span->lacks_cycles)
		blocks->cycles[0] = NUMBER_UNKNOWN;
	else if (blocks->needs & QT_NEED_CYCLES)
		subtract_neighbours(blocks->cycles, span->times, count);
	if (blocks->needs & QT_NEED_RECNUM)
		for (size_t i = 0; i < count; i++)
			blocks->recnums[i] = recnum + i;
	if (!range_is_all(blocks->selection.address))
		keep_selected_addresses(blocks);
}

/* After the last block, read the other streams to their ends, where they may be damaged. */
static void
finish(struct qt_blocks *blocks, enum qt_read got)
{
	if (blocks->threads != nullptr)
		apply_events(blocks, UINT64_MAX);
	if (got == QT_END && blocks->raw_exception_state == QT_RECORD)
		qt_raw_exceptions_reject(blocks->raw_exceptions);
	while (blocks->raw_exception_state == QT_RECORD)
		blocks->raw_exception_state = qt_raw_exceptions_next(
			blocks->raw_exceptions, &blocks->raw);
}

/* A count of a block whose code is lost has no cycles to give, and is left out. */
static enum qt_read
next_counts(struct qt_blocks *blocks)
{
	enum qt_read got = QT_RECORD;
	struct qt_count next;
	size_t count = 0;

	while (count < QT_BATCH_LIMIT &&
		(got = qt_counts_next(blocks->counts, &next)) == QT_RECORD) {
		if (qt_code(blocks->span.trace, next.block) == nullptr)
			continue;
		blocks->counted_times[count + 1] = blocks->counted_times[count] = next.time;
		blocks->counted_blocks[count] = (uint32_t)next.block;
		blocks->counted_runs[count++] = next.count;
	}
	blocks->batch = (struct qt_block_batch){ count, 1, blocks->counted_times,
		blocks->counted_blocks };
	return count > 0 ? QT_RECORD : got;
}

/* Returns false after the last. */
static bool
next_batch(struct qt_blocks *blocks)
{
	struct qt_block_batch *const batch = &blocks->batch;
	uint64_t *const from = &blocks->selection.time.from;
	const uint64_t reached = batch->count > 0 ? batch->times[batch->count] : 0;
	const enum qt_read got = blocks->counts != nullptr ?
		next_counts(blocks) :
		qt_block_times_next(blocks->block_times, batch);

	blocks->index = 0;
	if (got != QT_RECORD) {
		if (blocks->end_time == NUMBER_NONE)
			blocks->end_time = got == QT_END ? reached : NUMBER_UNKNOWN;
		finish(blocks, got);
		return false;
	}
	if ((blocks->needs & QT_NEED_INSIDES) && batch->times[0] < *from &&
		*from <= batch->times[batch->count])
		*from = batch->times[count_below(batch->times, batch->count, *from) - 1];
	return true;
}

const struct qt_span *
qt_blocks_next(struct qt_blocks *blocks)
{
	const struct selection *const selection = &blocks->selection;
	const struct qt_span *const span = &blocks->span;

	for (;;) {
		if (blocks->index == blocks->batch.count && !next_batch(blocks))
			return nullptr;

		const size_t start = blocks->index;
		const uint64_t time = blocks->batch.times[start];

		if (time >= selection->time.to)
			return nullptr;
		blocks->index = begin_span(blocks);
		if (time < selection->time.from || !selects_pid(selection, qt_span_pid(span)))
			continue;
		fill_span(blocks, start, blocks->index);
		if (span->count > 0)
			return span;
	}
}

struct qt_threads *
qt_blocks_threads(const struct qt_blocks *blocks)
{
	return blocks->threads;
}

const struct qt_methods *
qt_blocks_methods(const struct qt_blocks *blocks)
{
	return blocks->methods;
}

uint64_t
qt_blocks_end_time(const struct qt_blocks *blocks)
{
	return blocks->end_time;
}

void
qt_blocks_check_end(const struct qt_blocks *blocks, enum qt_stream stream)
{
	/* A trace without blocks ends at no time in particular. */
	if (blocks->end_time > 0 &&
		qt_read_state(blocks->span.trace, stream)->last_time > blocks->end_time)
		qt_reject(blocks->span.trace, stream, blocks->end_time,
			"it goes on after the blocks end, and may be from another run");
}

bool
qt_blocks_state_is_over(const void *blocks, uint64_t state)
{
	return state != 0 && qt_threads_state_is_over(qt_blocks_threads(blocks), state);
}

uint64_t
qt_span_address(const struct qt_span *span, size_t index)
{
	const struct qt_code *const code = qt_code(span->trace, span->blocks[index]);

	return code != nullptr ? code->address : NUMBER_UNKNOWN;
}

uint64_t
qt_span_insns(const struct qt_span *span, size_t index)
{
	if (span->insns != NUMBER_NONE)
		return span->insns;

	const struct qt_code *const code = qt_code(span->trace, span->blocks[index]);

	return code != nullptr ? code->insns : NUMBER_UNKNOWN;
}

struct text
qt_span_isa(const struct qt_span *span, size_t index)
{
	const struct qt_code *const code = qt_code(span->trace, span->blocks[index]);

	return code != nullptr ? code->isa->name : (struct text){};
}
