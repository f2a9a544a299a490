#include "qtrace/stack/intervals.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/series.h"
#include "qtrace/stack/shapes.h"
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
	bool has_shapes;
	struct qt_shapes shapes;
	struct table items; /* pairs of a stack and an address */
	size_t open_frames; /* when the generation began */

	const struct qt_span *span;
	size_t index;               /* of its next block */
	const struct qt_site *site; /* of that block, once it has been stepped to, under shapes */
	size_t word;                /* and its next word */
	uint32_t labels;            /* the stack that the open interval's is the shape of */
	size_t selected_from;       /* its first block whose thread and time are selected */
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
	size_t depth_limit, const struct selection *selection)
{
	struct qt_intervals *const reader = allocate(1, sizeof(*reader));

	if (!qt_tracker_open(&reader->tracker, trace, locator, selection, true)) {
		free(reader);
		return nullptr;
	}
	reader->selection = *selection;
	reader->flags = flags;
	reader->tracker.sites.marks_kernel = flags & QT_INTERVAL_MARK_KERNEL;
	reader->tracker.sites.has_chains = flags & QT_INTERVAL_INLINE;
	reader->has_shapes = (flags & (QT_INTERVAL_INLINE | QT_INTERVAL_FOLD)) ||
		depth_limit != SIZE_MAX;
	qt_shapes_init(&reader->shapes, flags & QT_INTERVAL_FOLD, depth_limit);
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
	qt_shapes_free(&reader->shapes);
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

static ALWAYS_INLINE uint32_t
shape_of(struct qt_intervals *reader, uint32_t labels)
{
	reader->labels = labels;
	return reader->has_shapes ? qt_shape_of(&reader->shapes, &reader->tracker.tree,
					    &reader->tracker.sites, labels) :
				    labels;
}

static ALWAYS_INLINE void
begin_interval(struct qt_intervals *reader, uint32_t stack, uint64_t time, uint64_t address,
	const struct qt_site *site)
{
	end_interval(reader, time);
	reader->open = (struct open_interval){ time, address, site->unnamed, stack,
		reader->span->thread, reader->span->state };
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
			shape_of(reader, qt_tracker_stack(&reader->tracker)) :
			STACK_EMPTY;

		if (stack == reader->open.stack)
			continue;
		begin_interval(reader, stack, span->times[i], site->address, site);
		if (!has_room(reader))
			return;
	}
}

/*
 * Go on through the words of the block that was last stepped to. Only in a recording does each take
 * one cycle; elsewhere a block goes by its first. Returns false once the batch has no room.
 */
static bool
read_block(struct qt_intervals *reader)
{
	const struct qt_span *const span = reader->span;
	struct qt_tracker *const tracker = &reader->tracker;
	const struct qt_site *const site = reader->site;
	const struct qt_code *const code = qt_code(span->trace, span->blocks[reader->index]);
	const uint32_t last = site->is_selected ? qt_tracker_stack(tracker) : STACK_EMPTY;
	const bool has_words = last != STACK_EMPTY && !tracker->is_lost && code->insns > 0 &&
		stack_top(&tracker->tree, last) == site->label;
	const bool is_timed = !qt_has_kernel(qt_target(span->trace)) && !span->lacks_cycles;
	const uint32_t *const labels = has_words ? tracker->sites.word_labels + code->first :
						   &site->label;
	const size_t count = has_words && is_timed ? code->insns : 1;

	while (reader->word < count && has_room(reader)) {
		const size_t word = reader->word;
		const uint32_t stack = shape_of(reader,
			labels[word] == site->label ?
				last :
				stack_push(&tracker->tree, stack_parent(&tracker->tree, last),
					labels[word]));

		do
			reader->word++;
		while (reader->word < count && labels[reader->word] == labels[word]);
		if (stack != reader->open.stack)
			begin_interval(reader, stack, span->times[reader->index] + word,
				word > 0 ? qt_code_word(span->trace, code, word).address :
					   site->address,
				site);
	}
	return has_room(reader);
}

/* read_span for QT_INTERVAL_INLINE, under which the stack may change at any instruction. */
static void
read_words(struct qt_intervals *reader)
{
	for (; reader->index < reader->span->count; reader->index++, reader->word = 0) {
		if (reader->word == 0)
			(void)qt_tracker_step(&reader->tracker,
				reader->span->blocks + reader->index, 1, &reader->site);
		if (!read_block(reader))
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
	struct stack_tree *const tree = &reader->tracker.tree;
	const bool is_open = reader->open.stack != STACK_EMPTY;
	const uint32_t label = is_open ? stack_top(tree, reader->labels) : 0;
	const struct qt_shapes shapes = reader->shapes;

	reader->open_frames = qt_tracker_forget_stacks(&reader->tracker);
	qt_shapes_free(&reader->shapes);
	qt_shapes_init(&reader->shapes, shapes.folds, shapes.depth_limit);
	table_free(&reader->items);
	table_init(&reader->items, 0);
	if (is_open) {
		const uint32_t stack = qt_tracker_stack(&reader->tracker);

		reader->open.stack = shape_of(
			reader, stack_push(tree, stack_parent(tree, stack), label));
	}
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
		if (reader->span == nullptr || reader->index == reader->span->count)
			next_span(reader);
		else if ((reader->flags & QT_INTERVAL_INLINE) &&
			reader->index >= reader->selected_from)
			read_words(reader);
		else
			read_span(reader);
	}
	if (reader->flags & QT_INTERVAL_ADDRESSES)
		number_items(reader);
	return reader->batch.count > 0 ? &reader->batch : nullptr;
}

const struct stack_tree *
qt_intervals_tree(const struct qt_intervals *reader)
{
	return reader->has_shapes ? &reader->shapes.tree : &reader->tracker.tree;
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
