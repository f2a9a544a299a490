#include "qtrace/stack/call_events.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"

struct open_frame {
	uint64_t time, clock, address; /* of its entry */
	uint32_t frame;
};

/* A thread as the call events so far have left it. */
struct thread_stack {
	const struct qt_thread *thread;
	uint64_t state;
	uint64_t clock; /* the cycles of its intervals so far */
	struct open_frame *frames;
	size_t depth, capacity;
	struct stack_path path; /* the same as stacks, of a generation */
	uint32_t generation;
};

struct qt_call_events {
	struct qt_intervals *intervals;
	struct selection selection;
	bool has_whole_calls;
	const struct qt_interval_batch *input; /* read, but not used yet */
	uint64_t end_time;                     /* of the last interval used */
	size_t finished;                       /* thread stacks, after the end */

	struct thread_stack *results; /* the unknown thread's, then the others by index */
	size_t standing_count;
	size_t current;

	struct qt_call_event_batch batch;
	struct table items;
	uint64_t *times, *cycles;
	uint32_t *item_ids;
	size_t time_capacity, cycle_capacity, item_capacity;
};

struct qt_call_events *
qt_call_events_open(struct qt_intervals *intervals, struct range addresses, bool has_whole_calls)
{
	struct qt_call_events *const reader = allocate(1, sizeof(*reader));

	reader->intervals = intervals;
	reader->selection.address = addresses;
	reader->has_whole_calls = has_whole_calls;
	table_init(&reader->items, 0);
	return reader;
}

static void
release(struct thread_stack *thread_stack)
{
	free(thread_stack->frames);
	free(thread_stack->path.stacks);
	*thread_stack = (struct thread_stack){};
}

void
qt_call_events_close(struct qt_call_events *reader)
{
	for (size_t i = 0; i < reader->standing_count; i++)
		release(&reader->results[i]);
	free(reader->results);
	free(reader->times);
	free(reader->cycles);
	free(reader->item_ids);
	table_free(&reader->items);
	free(reader);
}

static ALWAYS_INLINE void
add_call_event(struct qt_call_events *reader, uint64_t time, uint64_t cycles,
	struct qt_call_event call_event)
{
	const struct text key = { (const char *)&call_event, sizeof(call_event) };

	if (!selects_address(&reader->selection, call_event.address))
		return;

	const size_t i = reader->batch.count++;
	const uint32_t known = table_find(&reader->items, key, table_hash(key));

	if (unlikely(i == reader->time_capacity)) {
		reader->batch.times = reader->times = grow(
			reader->times, &reader->time_capacity, i + 1, sizeof(uint64_t));
		reader->batch.cycles = reader->cycles = grow(
			reader->cycles, &reader->cycle_capacity, i + 1, sizeof(uint64_t));
		reader->batch.items = reader->item_ids = grow(
			reader->item_ids, &reader->item_capacity, i + 1, sizeof(uint32_t));
	}
	reader->times[i] = time;
	reader->cycles[i] = cycles;
	reader->item_ids[i] = likely(known != 0) ? known : table_intern(&reader->items, key);
}

static ALWAYS_INLINE void
exit_to(struct qt_call_events *reader, struct thread_stack *thread_stack, size_t depth,
	uint64_t time, uint64_t address)
{
	while (thread_stack->depth > depth) {
		const size_t i = --thread_stack->depth;
		const struct open_frame *const open = &thread_stack->frames[i];

		if (reader->has_whole_calls)
			add_call_event(reader, open->time, thread_stack->clock - open->clock,
				(struct qt_call_event){
					open->address, open->frame, (uint32_t)i, QT_ENTERS });
		else
			add_call_event(reader, time, 0,
				(struct qt_call_event){
					address, open->frame, (uint32_t)i, QT_LEAVES });
	}
}

static void
pass_to(struct qt_call_events *reader, struct thread_stack *thread_stack, uint32_t stack,
	uint64_t time, uint64_t address)
{
	const struct stack_tree *const tree = qt_intervals_tree(reader->intervals);
	const struct stack_path *const path = &thread_stack->path;
	size_t common = stack_path_move(&thread_stack->path, tree, stack);

	/* In a new generation the path began afresh, but its frames may be the same. */
	while (common < min_u64(thread_stack->depth, path->depth) &&
		thread_stack->frames[common].frame == stack_top(tree, path->stacks[common]))
		common++;
	exit_to(reader, thread_stack, common, time, address);
	if (unlikely(path->depth > thread_stack->capacity))
		thread_stack->frames = grow(thread_stack->frames, &thread_stack->capacity,
			path->depth, sizeof(*thread_stack->frames));
	while (thread_stack->depth < path->depth) {
		const size_t i = thread_stack->depth++;
		const uint32_t frame = stack_top(tree, path->stacks[i]);

		thread_stack->frames[i] = (struct open_frame){ time, thread_stack->clock, address,
			frame };
		if (!reader->has_whole_calls)
			add_call_event(reader, time, 0,
				(struct qt_call_event){ address, frame, (uint32_t)i, QT_ENTERS });
	}
}

static struct thread_stack *
switch_to_input(struct qt_call_events *reader)
{
	const struct qt_interval_batch *const input = reader->input;

	reader->current = input->thread != nullptr ? input->thread->index + 1 : 0;
	reader->results = grow_zeroed(reader->results, &reader->standing_count, reader->current + 1,
		sizeof(struct thread_stack));

	struct thread_stack *const thread_stack = &reader->results[reader->current];

	if (thread_stack->generation != input->generation)
		thread_stack->path.depth = 0;
	thread_stack->generation = input->generation;
	thread_stack->thread = input->thread;
	thread_stack->state = input->state;
	return thread_stack;
}

static void
begin_batch(struct qt_call_events *reader, const struct thread_stack *thread_stack)
{
	reader->batch.thread = thread_stack->thread;
	reader->batch.state = thread_stack->state;
}

static void
use_input(struct qt_call_events *reader)
{
	const struct qt_interval_batch *const input = reader->input;
	const size_t last = input->count - 1;
	struct thread_stack *const thread_stack = switch_to_input(reader);

	begin_batch(reader, thread_stack);
	for (size_t i = 0; i <= last; i++) {
		pass_to(reader, thread_stack, input->stacks[i], input->times[i],
			input->addresses[i]);
		if (input->cycles[i] != NUMBER_UNKNOWN)
			thread_stack->clock += input->cycles[i];
	}
	reader->end_time = input->times[last] + (input->lacks_cycles ? 0 : input->cycles[last]);
	reader->input = nullptr;
}

static void
finish(struct qt_call_events *reader, struct thread_stack *thread_stack)
{
	begin_batch(reader, thread_stack);
	exit_to(reader, thread_stack, 0, reader->end_time, NUMBER_NONE);
	release(thread_stack);
}

/* Whether the thread of the last intervals has exited, and the input is another's. */
static bool
current_is_gone(const struct qt_call_events *reader)
{
	const struct qt_thread *const thread = reader->standing_count > 0 ?
		reader->results[reader->current].thread :
		nullptr;

	return thread != nullptr && thread != reader->input->thread &&
		thread->died <= reader->end_time;
}

const struct qt_call_event_batch *
qt_call_events_next(struct qt_call_events *reader)
{
	for (reader->batch.count = 0; reader->batch.count == 0;) {
		if (reader->input == nullptr)
			reader->input = qt_intervals_next(reader->intervals);
		if (reader->input != nullptr && current_is_gone(reader))
			finish(reader, &reader->results[reader->current]);
		else if (reader->input != nullptr)
			use_input(reader);
		else if (reader->finished < reader->standing_count)
			finish(reader, &reader->results[reader->finished++]);
		else
			return nullptr;
	}
	return &reader->batch;
}

struct qt_call_event
qt_call_event_of(const struct qt_call_events *reader, uint32_t item)
{
	struct qt_call_event call_event;

	memcpy(&call_event, table_key(&reader->items, item).bytes, sizeof(call_event));
	return call_event;
}
