#include "qtrace/stack/call_events.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"

/* A thread as the passages so far have left it. */
struct result_line {
	const struct qt_thread *thread;
	uint64_t state;
	uint32_t *frames;
	size_t depth, capacity;
	struct stack_path path; /* the same as stacks, of an era */
	uint32_t generation;
};

struct qt_call_events {
	struct qt_intervals *intervals;
	struct selection selection;
	const struct qt_interval_batch *input; /* read, but not used yet */
	uint64_t end_time;                     /* of the last stretch used */
	size_t finished;                       /* standings, after the end */

	struct result_line *results; /* the unknown thread's, then the others by index */
	size_t standing_count;
	size_t current;

	struct qt_call_event_batch batch;
	struct table items;
	uint64_t *times;
	uint32_t *item_ids;
	size_t time_capacity, item_capacity;
};

struct qt_call_events *
qt_call_events_open(struct qt_intervals *intervals, struct range addresses)
{
	struct qt_call_events *const reader = allocate(1, sizeof(*reader));

	reader->intervals = intervals;
	reader->selection.address = addresses;
	table_init(&reader->items, 0);
	return reader;
}

static void
release(struct result_line *result_line)
{
	free(result_line->frames);
	free(result_line->path.stacks);
	*result_line = (struct result_line){};
}

void
qt_call_events_close(struct qt_call_events *reader)
{
	for (size_t i = 0; i < reader->standing_count; i++)
		release(&reader->results[i]);
	free(reader->results);
	free(reader->times);
	free(reader->item_ids);
	table_free(&reader->items);
	free(reader);
}

static ALWAYS_INLINE void
add_call_event(struct qt_call_events *reader, uint64_t time, struct qt_call_event call_event)
{
	const struct text key = { (const char *)&call_event, sizeof(call_event) };

	if (!selects_address(&reader->selection, call_event.address))
		return;

	const size_t i = reader->batch.count++;
	const uint32_t known = table_find(&reader->items, key, table_hash(key));

	if (unlikely(i == reader->time_capacity)) {
		reader->batch.times = reader->times = grow(
			reader->times, &reader->time_capacity, i + 1, sizeof(uint64_t));
		reader->batch.items = reader->item_ids = grow(
			reader->item_ids, &reader->item_capacity, i + 1, sizeof(uint32_t));
	}
	reader->times[i] = time;
	reader->item_ids[i] = likely(known != 0) ? known : table_intern(&reader->items, key);
}

static ALWAYS_INLINE void
exit_to(struct qt_call_events *reader, struct result_line *result_line, size_t depth, uint64_t time,
	uint64_t address)
{
	while (result_line->depth > depth) {
		const size_t i = --result_line->depth;

		add_call_event(reader, time,
			(struct qt_call_event){
				address, result_line->frames[i], (uint32_t)i, QT_LEAVES });
	}
}

static void
pass_to(struct qt_call_events *reader, struct result_line *result_line, uint32_t stack,
	uint64_t time, uint64_t address)
{
	const struct stack_tree *const tree = qt_intervals_tree(reader->intervals);
	const struct stack_path *const path = &result_line->path;
	size_t common = stack_path_move(&result_line->path, tree, stack);

	/* In a new era the path began afresh, but its frames may be the same. */
	while (common < min_u64(result_line->depth, path->depth) &&
		result_line->frames[common] == stack_top(tree, path->stacks[common]))
		common++;
	exit_to(reader, result_line, common, time, address);
	if (unlikely(path->depth > result_line->capacity))
		result_line->frames = grow(
			result_line->frames, &result_line->capacity, path->depth, sizeof(uint32_t));
	while (result_line->depth < path->depth) {
		const size_t i = result_line->depth++;

		result_line->frames[i] = stack_top(tree, path->stacks[i]);
		add_call_event(reader, time,
			(struct qt_call_event){
				address, result_line->frames[i], (uint32_t)i, QT_ENTERS });
	}
}

static struct result_line *
switch_to_input(struct qt_call_events *reader)
{
	const struct qt_interval_batch *const input = reader->input;

	reader->current = input->thread != nullptr ? input->thread->index + 1 : 0;
	reader->results = grow_zeroed(reader->results, &reader->standing_count, reader->current + 1,
		sizeof(struct result_line));

	struct result_line *const result_line = &reader->results[reader->current];

	if (result_line->generation != input->generation)
		result_line->path.depth = 0;
	result_line->generation = input->generation;
	result_line->thread = input->thread;
	result_line->state = input->state;
	return result_line;
}

static void
begin_batch(struct qt_call_events *reader, const struct result_line *result_line)
{
	reader->batch.thread = result_line->thread;
	reader->batch.state = result_line->state;
}

static void
use_input(struct qt_call_events *reader)
{
	const struct qt_interval_batch *const input = reader->input;
	const size_t last = input->count - 1;
	struct result_line *const result_line = switch_to_input(reader);

	begin_batch(reader, result_line);
	for (size_t i = 0; i <= last; i++)
		pass_to(reader, result_line, input->stacks[i], input->times[i],
			input->addresses[i]);
	reader->end_time = input->times[last] + (input->lacks_cycles ? 0 : input->cycles[last]);
	reader->input = nullptr;
}

static void
finish(struct qt_call_events *reader, struct result_line *result_line)
{
	begin_batch(reader, result_line);
	exit_to(reader, result_line, 0, reader->end_time, NUMBER_NONE);
	release(result_line);
}

/* Whether the thread of the last stretches has exited, and the input is another's. */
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
