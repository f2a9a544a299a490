#include "qtrace/blocks.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/source.h"

struct qt_blocks {
	const struct selection *selection;
	unsigned needs;
	struct qt_span span;

	struct qt_starts *starts;
	struct qt_start_batch batch;
	size_t index; /* of the batch's next block */

	struct qt_threads *threads;
	struct qt_methods *methods;
	uint64_t next_event_time; /* of either */

	struct qt_traps *traps;
	struct qt_trap trap; /* the next one */
	enum qt_read trap_state;
	struct qt_trap *taken_traps;
	size_t taken_capacity;

	/* The span's arrays, where they cannot point into the batch. */
	uint64_t cycles[QT_BATCH_LIMIT];
	uint64_t recnums[QT_BATCH_LIMIT];
	uint64_t times[QT_BATCH_LIMIT];
	uint32_t numbers[QT_BATCH_LIMIT];
};

struct qt_blocks *
qt_blocks_open(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	struct qt_blocks *const blocks = pages_resize(NULL, 0, sizeof(*blocks));

	if (selection->pids != NULL || (needs & QT_NEED_METHODS))
		needs |= QT_NEED_THREADS;
	if (!range_is_all(selection->address) || (needs & QT_NEED_INSNS))
		needs |= QT_NEED_CODE;
	blocks->selection = selection;
	blocks->needs = needs;
	blocks->span.trace = trace;
	blocks->span.cycles = blocks->cycles;
	blocks->span.recnums = blocks->recnums;
	blocks->next_event_time = needs & QT_NEED_THREADS ? 0 : UINT64_MAX;
	blocks->trap_state = QT_END;

	if ((blocks->starts = qt_starts_open(trace)) == NULL ||
		((needs & QT_NEED_THREADS) &&
			(blocks->threads = qt_threads_open(trace, QT_FORGET_THE_DEAD)) == NULL) ||
		((needs & QT_NEED_METHODS) &&
			(blocks->methods = qt_methods_open(trace, blocks->threads)) == NULL) ||
		((needs & QT_NEED_INSNS) && (blocks->traps = qt_traps_open(trace)) == NULL) ||
		((needs & QT_NEED_CODE) && !qt_code_load(trace))) {
		qt_blocks_close(blocks);
		return NULL;
	}

	/* An exception that came before the first block cut none short. */
	if (blocks->traps != NULL) {
		do
			blocks->trap_state = qt_traps_next(blocks->traps, &blocks->trap);
		while (blocks->trap_state == QT_RECORD && blocks->trap.recnum == 0);
	}
	return blocks;
}

void
qt_blocks_close(struct qt_blocks *blocks)
{
	if (blocks == NULL)
		return;
	qt_starts_close(blocks->starts);
	qt_methods_close(blocks->methods);
	qt_threads_close(blocks->threads);
	qt_traps_close(blocks->traps);
	free(blocks->taken_traps);
	pages_free(blocks, sizeof(*blocks));
}

/* Move the end of a stretch of the batch back, so that its blocks all start before a time. */
static size_t
end_before(const struct qt_blocks *blocks, size_t end, uint64_t time)
{
	const uint64_t *const times = blocks->batch.times;
	size_t low = blocks->index;

	if (times[end - 1] < time)
		return end;
	while (low < end) {
		const size_t middle = low + (end - low) / 2;

		if (times[middle] < time)
			low = middle + 1;
		else
			end = middle;
	}
	return end;
}

static void
add_trap_to_span(struct qt_blocks *blocks)
{
	struct qt_span *const span = &blocks->span;

	span->traps = blocks->taken_traps = grow(blocks->taken_traps, &blocks->taken_capacity,
		span->trap_count + 1, sizeof(struct qt_trap));
	blocks->taken_traps[span->trap_count++] = blocks->trap;
}

/* Use up the exceptions of the next block, and work out the span's insns from them. */
static uint64_t
take_traps(struct qt_blocks *blocks, uint64_t recnum)
{
	const uint64_t next_start = blocks->batch.times[blocks->index + 1];
	uint64_t insns = NUMBER_NONE;

	while (blocks->trap_state == QT_RECORD && blocks->trap.recnum == recnum) {
		if (!qt_trap_fits(&blocks->trap, &blocks->batch, blocks->index))
			qt_traps_reject(blocks->traps);
		/* A record from the middle of a block only says that tracing paused there. */
		else if (blocks->trap.time == next_start)
			insns = blocks->trap.insns;
		add_trap_to_span(blocks);
		blocks->trap_state = qt_traps_next(blocks->traps, &blocks->trap);
	}
	if (insns == NUMBER_NONE &&
		(blocks->trap_state == QT_DAMAGE || next_start == NUMBER_UNKNOWN))
		return NUMBER_UNKNOWN;
	return insns;
}

/* Bring the methods, the threads and the span up to a time. */
static void
apply_events(struct qt_blocks *blocks, uint64_t time)
{
	struct qt_span *const span = &blocks->span;

	while (blocks->methods != NULL && qt_methods_step(blocks->methods, time) != NULL)
		continue;
	blocks->next_event_time = qt_threads_advance(blocks->threads, time);
	span->thread = qt_threads_running(blocks->threads);
	span->state = span->thread != NULL ? qt_thread_state(span->thread) : 0;
	if (blocks->methods != NULL) {
		span->method = qt_methods_current(blocks->methods, span->thread);
		blocks->next_event_time = min_u64(
			blocks->next_event_time, qt_methods_next_time(blocks->methods));
	}
}

/* Settle what the next blocks have in common. Returns where in the batch that stops being so. */
static size_t
begin_span(struct qt_blocks *blocks)
{
	const struct qt_start_batch *const batch = &blocks->batch;
	const uint64_t time = batch->times[blocks->index];
	const uint64_t recnum = batch->recnum + blocks->index;
	const struct range window = blocks->selection->time;
	struct qt_span *const span = &blocks->span;
	size_t end = batch->count;

	if (time >= blocks->next_event_time)
		apply_events(blocks, time);
	span->lacks_cycles = batch->times[blocks->index + 1] == NUMBER_UNKNOWN;
	if (!span->lacks_cycles && batch->times[end] == NUMBER_UNKNOWN)
		end--;

	span->trap_count = 0;
	span->insns = blocks->trap_state == QT_DAMAGE ? NUMBER_UNKNOWN : NUMBER_NONE;
	if (blocks->trap_state == QT_RECORD && blocks->trap.recnum == recnum) {
		span->insns = take_traps(blocks, recnum);
		return blocks->index + 1;
	}
	if (blocks->trap_state == QT_RECORD)
		end = (size_t)min_u64(end, blocks->trap.recnum - batch->recnum);
	return end_before(blocks, end,
		min_u64(blocks->next_event_time, time < window.from ? window.from : window.to));
}

/* Two at a time, which every 64-bit processor does in one instruction. */
static void
subtract_neighbours(uint64_t *differences, const uint64_t *values, size_t count)
{
	typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));

#pragma GCC unroll 4
	for (size_t i = 0; i < count / 2; i++)
		((pair *)differences)[i] = ((const pair *)(values + 1))[i] -
			((const pair *)values)[i];
	differences[count - 1] = values[count] - values[count - 1];
}

static void
keep_selected_addresses(struct qt_blocks *blocks)
{
	struct qt_span *const span = &blocks->span;
	const struct range range = blocks->selection->address;
	size_t kept = 0;

	for (size_t i = 0; i < span->count; i++) {
		if (!range_holds(range, qt_span_address(span, i)))
			continue;
		blocks->times[kept] = span->times[i];
		blocks->numbers[kept] = span->blocks[i];
		blocks->cycles[kept] = blocks->cycles[i];
		blocks->recnums[kept++] = blocks->recnums[i];
	}
	span->count = kept;
	span->times = blocks->times;
	span->blocks = blocks->numbers;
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
	if (span->lacks_cycles)
		blocks->cycles[0] = NUMBER_UNKNOWN;
	else if (blocks->needs & QT_NEED_CYCLES)
		subtract_neighbours(blocks->cycles, span->times, count);
	if (blocks->needs & QT_NEED_RECNUM)
		for (size_t i = 0; i < count; i++)
			blocks->recnums[i] = recnum + i;
	if (!range_is_all(blocks->selection->address))
		keep_selected_addresses(blocks);
}

/* After the last block, read the other streams to their ends, where they may be damaged. */
static void
finish(struct qt_blocks *blocks, enum qt_read got)
{
	if (blocks->threads != NULL)
		apply_events(blocks, UINT64_MAX);
	if (got == QT_END && blocks->trap_state == QT_RECORD)
		qt_traps_reject(blocks->traps);
	while (blocks->trap_state == QT_RECORD)
		blocks->trap_state = qt_traps_next(blocks->traps, &blocks->trap);
}

const struct qt_span *
qt_blocks_next(struct qt_blocks *blocks)
{
	const struct selection *const selection = blocks->selection;
	const struct qt_span *const span = &blocks->span;

	for (;;) {
		if (blocks->index == blocks->batch.count) {
			const enum qt_read got = qt_starts_next(blocks->starts, &blocks->batch);

			blocks->index = 0;
			if (got != QT_RECORD) {
				finish(blocks, got);
				return NULL;
			}
		}

		const size_t start = blocks->index;
		const uint64_t time = blocks->batch.times[start];

		if (time >= selection->time.to)
			return NULL;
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

bool
qt_blocks_state_is_over(const struct qt_blocks *blocks, uint64_t state)
{
	return state != 0 && qt_threads_state_is_over(blocks->threads, state);
}

uint64_t
qt_span_address(const struct qt_span *span, size_t index)
{
	const struct qt_code *const code = qt_code(span->trace, span->blocks[index]);

	return code != NULL ? code->address : NUMBER_UNKNOWN;
}

uint64_t
qt_span_insns(const struct qt_span *span, size_t index)
{
	if (span->insns != NUMBER_NONE)
		return span->insns;

	const struct qt_code *const code = qt_code(span->trace, span->blocks[index]);

	return code != NULL ? code->insns : NUMBER_UNKNOWN;
}

struct text
qt_span_isa(const struct qt_span *span, size_t index)
{
	const struct qt_code *const code = qt_code(span->trace, span->blocks[index]);

	return code != NULL ? code->isa->name : (struct text){ 0 };
}
