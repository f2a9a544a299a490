#include "qtrace/stack/intervals.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/series.h"
#include "qtrace/stack/tracker.h"

constexpr size_t BATCH_LIMIT = 1024;
constexpr int REMEMBERED_STACKS = 1 << 16;

/* The interval that has not ended yet. Blocks that are not selected have the empty stack. */
struct open_interval {
	uint64_t time;
	uint64_t address;
	uint64_t *unnamed;
	uint32_t stack;
	const struct qt_thread *thread;
	uint64_t state;
};

struct qt_intervals {
	struct selection selection;
	unsigned flags;
	struct qt_tracker tracker;
	struct table items; /* pairs of a stack and an address */
	size_t open_frames; /* when the generation began */

	const struct qt_span *span;
	size_t index;         /* of its next block */
	size_t selected_from; /* its first block whose thread and time are selected */
	uint64_t end_time;
	bool has_ended;
	struct open_interval open;
	uint64_t total_cycles;

	struct qt_interval_batch batch;
	uint64_t times[BATCH_LIMIT];
	uint64_t cycles[BATCH_LIMIT];
	uint64_t addresses[BATCH_LIMIT];
	uint32_t stacks[BATCH_LIMIT];
	uint32_t item_ids[BATCH_LIMIT];
};

struct qt_intervals *
qt_intervals_open(struct qt_trace *trace, struct qt_locator *locator, unsigned flags,
	const struct selection *selection)
{
	struct qt_intervals *const reader = allocate(1, sizeof(*reader));

	if (!qt_tracker_open(&reader->tracker, trace, locator, selection)) {
		free(reader);
		return nullptr;
	}
	reader->selection = *selection;
	reader->flags = flags;
	reader->tracker.sites.marks_kernel = flags & QT_INTERVAL_MARK_KERNEL;
	table_init(&reader->items, 0);
	reader->batch = (struct qt_interval_batch){
		.times = reader->times,
		.cycles = reader->cycles,
		.addresses = reader->addresses,
		.stacks = reader->stacks,
		.items = flags & QT_INTERVAL_ADDRESSES ? reader->item_ids : reader->stacks,
	};
	return reader;
}

void
qt_intervals_close(struct qt_intervals *reader)
{
	if (reader == nullptr)
		return;
	qt_tracker_close(&reader->tracker);
	table_free(&reader->items);
	free(reader);
}

/* Whether the open interval could join the batch. */
static bool
has_room(const struct qt_intervals *reader)
{
	const struct qt_interval_batch *const batch = &reader->batch;

	return batch->count == 0 ||
		(batch->count < BATCH_LIMIT && batch->state == reader->open.state);
}

static ALWAYS_INLINE void
end_interval(struct qt_intervals *reader, uint64_t time)
{
	struct open_interval *const open = &reader->open;

	if (open->stack == STACK_EMPTY)
		return;

	const size_t i = reader->batch.count++;

	reader->batch.thread = open->thread;
	reader->batch.state = open->state;
	reader->times[i] = open->time;
	reader->addresses[i] = open->address;
	reader->stacks[i] = open->stack;
	open->stack = STACK_EMPTY;
	if (unlikely(time == NUMBER_UNKNOWN)) {
		reader->cycles[i] = NUMBER_UNKNOWN;
		reader->batch.lacks_cycles = true;
		return;
	}
	reader->cycles[i] = time - open->time;
	reader->total_cycles += time - open->time;
	if (open->unnamed != nullptr)
		*open->unnamed += time - open->time;
}

/* Go through the span until it ends, or an interval has just begun for which there is no room. */
static void
read_span(struct qt_intervals *reader)
{
	const struct qt_span *const span = reader->span;
	const bool is_selected = reader->index >= reader->selected_from;
	const size_t end = is_selected ? span->count : reader->selected_from;

	while (reader->index < end) {
		const size_t i = reader->index;
		const struct qt_site *site;

		reader->index += qt_tracker_step(
			&reader->tracker, span->blocks + i, end - i, &site);

		const uint32_t stack = is_selected && site->is_selected ?
			qt_tracker_stack(&reader->tracker) :
			STACK_EMPTY;

		if (stack == reader->open.stack)
			continue;
		end_interval(reader, span->times[i]);
		reader->open = (struct open_interval){ span->times[i], site->address, site->unnamed,
			stack, span->thread, span->state };
		if (!has_room(reader))
			return;
	}
}

static void
next_span(struct qt_intervals *reader)
{
	const struct qt_span *const span = reader->span = qt_tracker_next(&reader->tracker);

	/* The block before damage stands alone, so that the cycles before it are not lost. */
	if (span == nullptr || span->thread != reader->open.thread || span->lacks_cycles)
		end_interval(reader, reader->end_time);
	reader->has_ended = span == nullptr;
	if (reader->has_ended)
		return;
	if (reader->open.stack == STACK_EMPTY)
		reader->open.state = span->state;
	reader->index = 0;
	reader->selected_from = selects_pid(&reader->selection, qt_span_pid(span)) ?
		count_below(span->times, span->count, reader->selection.time.from) :
		span->count;
	reader->end_time = span->end_time;
}

/* Between batches the open interval has just begun, so the tracker can give its stack again. */
static void
begin_generation(struct qt_intervals *reader)
{
	reader->open_frames = qt_tracker_forget_stacks(&reader->tracker);
	table_free(&reader->items);
	table_init(&reader->items, 0);
	if (reader->open.stack != STACK_EMPTY)
		reader->open.stack = qt_tracker_stack(&reader->tracker);
	reader->batch.generation++;
}

static void
number_items(struct qt_intervals *reader)
{
	uint64_t pairs[BATCH_LIMIT][2];
	struct text keys[BATCH_LIMIT];

	for (size_t i = 0; i < reader->batch.count; i++) {
		pairs[i][0] = reader->stacks[i];
		pairs[i][1] = reader->addresses[i];
		keys[i] = (struct text){ (const char *)pairs[i], sizeof(pairs[i]) };
	}
	table_intern_many(&reader->items, keys, reader->batch.count, reader->item_ids);
}

const struct qt_interval_batch *
qt_intervals_next(struct qt_intervals *reader)
{
	if ((reader->flags & QT_INTERVAL_FORGET) &&
		reader->tracker.tree.count > REMEMBERED_STACKS + 2 * reader->open_frames)
		begin_generation(reader);
	reader->batch.count = 0;
	while (!reader->has_ended && has_room(reader)) {
		if (reader->span != nullptr && reader->index < reader->span->count)
			read_span(reader);
		else
			next_span(reader);
	}
	if (reader->flags & QT_INTERVAL_ADDRESSES)
		number_items(reader);
	return reader->batch.count > 0 ? &reader->batch : nullptr;
}

const struct stack_tree *
qt_intervals_tree(const struct qt_intervals *reader)
{
	return &reader->tracker.tree;
}

struct text
qt_intervals_frame_name(const void *intervals, uint32_t frame)
{
	const struct qt_intervals *const reader = intervals;

	return qt_sites_frame_name(&reader->tracker.sites, frame);
}

bool
qt_intervals_state_is_over(const void *intervals, uint64_t state)
{
	const struct qt_intervals *const reader = intervals;

	return state != reader->batch.state && state != reader->open.state &&
		qt_blocks_state_is_over(reader->tracker.blocks, state);
}

void
qt_intervals_warn(const struct qt_intervals *reader)
{
	qt_locator_warn(reader->tracker.sites.locator,
		(struct sym_total){ reader->total_cycles, "cycle", "symbol" });
	qt_methods_warn(qt_blocks_methods(reader->tracker.blocks));
}
