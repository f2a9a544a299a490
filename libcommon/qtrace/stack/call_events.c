#include "qtrace/stack/call_events.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"

/* A thread as the passages so far have left it. */
struct standing {
	const struct qt_thread *thread;
	uint64_t state;
	uint32_t *frames;
	size_t depth, capacity;
	struct stack_path path; /* the same as stacks, of an era */
	uint32_t era;
};

struct qt_passages {
	struct qt_stretches *stretches;
	struct selection selection;
	const struct qt_stretch_batch *input; /* read, but not used yet */
	uint64_t end_time;                    /* of the last stretch used */
	size_t finished;                      /* standings, after the end */

	struct standing *standings; /* the unknown thread's, then the others by index */
	size_t standing_count;
	size_t current;

	struct qt_passage_batch batch;
	struct table items;
	uint64_t *times;
	uint32_t *item_ids;
	size_t time_capacity, item_capacity;
};

struct qt_passages *
qt_passages_open(struct qt_stretches *stretches, struct range addresses)
{
	struct qt_passages *const reader = allocate(1, sizeof(*reader));

	reader->stretches = stretches;
	reader->selection.address = addresses;
	table_init(&reader->items, 0);
	return reader;
}

static void
release(struct standing *standing)
{
	free(standing->frames);
	free(standing->path.stacks);
	*standing = (struct standing){};
}

void
qt_passages_close(struct qt_passages *reader)
{
	for (size_t i = 0; i < reader->standing_count; i++)
		release(&reader->standings[i]);
	free(reader->standings);
	free(reader->times);
	free(reader->item_ids);
	table_free(&reader->items);
	free(reader);
}

static ALWAYS_INLINE void
add_passage(struct qt_passages *reader, uint64_t time, struct qt_passage passage)
{
	const struct text key = { (const char *)&passage, sizeof(passage) };

	if (!selects_address(&reader->selection, passage.address))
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
exit_to(struct qt_passages *reader, struct standing *standing, size_t depth, uint64_t time,
	uint64_t address)
{
	while (standing->depth > depth) {
		const size_t i = --standing->depth;

		add_passage(reader, time,
			(struct qt_passage){
				address, standing->frames[i], (uint32_t)i, QT_LEAVES });
	}
}

static void
pass_to(struct qt_passages *reader, struct standing *standing, uint32_t stack, uint64_t time,
	uint64_t address)
{
	const struct stack_tree *const tree = qt_stretches_tree(reader->stretches);
	const struct stack_path *const path = &standing->path;
	size_t common = stack_path_move(&standing->path, tree, stack);

	/* In a new era the path began afresh, but its frames may be the same. */
	while (common < min_u64(standing->depth, path->depth) &&
		standing->frames[common] == stack_top(tree, path->stacks[common]))
		common++;
	exit_to(reader, standing, common, time, address);
	if (unlikely(path->depth > standing->capacity))
		standing->frames = grow(
			standing->frames, &standing->capacity, path->depth, sizeof(uint32_t));
	while (standing->depth < path->depth) {
		const size_t i = standing->depth++;

		standing->frames[i] = stack_top(tree, path->stacks[i]);
		add_passage(reader, time,
			(struct qt_passage){
				address, standing->frames[i], (uint32_t)i, QT_ENTERS });
	}
}

static struct standing *
turn_to_input(struct qt_passages *reader)
{
	const struct qt_stretch_batch *const input = reader->input;

	reader->current = input->thread != nullptr ? input->thread->index + 1 : 0;
	reader->standings = grow_zeroed(reader->standings, &reader->standing_count,
		reader->current + 1, sizeof(struct standing));

	struct standing *const standing = &reader->standings[reader->current];

	if (standing->era != input->era)
		standing->path.depth = 0;
	standing->era = input->era;
	standing->thread = input->thread;
	standing->state = input->state;
	return standing;
}

static void
begin_batch(struct qt_passages *reader, const struct standing *standing)
{
	reader->batch.thread = standing->thread;
	reader->batch.state = standing->state;
}

static void
use_input(struct qt_passages *reader)
{
	const struct qt_stretch_batch *const input = reader->input;
	const size_t last = input->count - 1;
	struct standing *const standing = turn_to_input(reader);

	begin_batch(reader, standing);
	for (size_t i = 0; i <= last; i++)
		pass_to(reader, standing, input->stacks[i], input->times[i], input->addresses[i]);
	reader->end_time = input->times[last] + (input->lacks_cycles ? 0 : input->cycles[last]);
	reader->input = nullptr;
}

static void
finish(struct qt_passages *reader, struct standing *standing)
{
	begin_batch(reader, standing);
	exit_to(reader, standing, 0, reader->end_time, NUMBER_NONE);
	release(standing);
}

/* Whether the thread of the last stretches has exited, and the input is another's. */
static bool
current_is_gone(const struct qt_passages *reader)
{
	const struct qt_thread *const thread = reader->standing_count > 0 ?
		reader->standings[reader->current].thread :
		nullptr;

	return thread != nullptr && thread != reader->input->thread &&
		thread->died <= reader->end_time;
}

const struct qt_passage_batch *
qt_passages_next(struct qt_passages *reader)
{
	for (reader->batch.count = 0; reader->batch.count == 0;) {
		if (reader->input == nullptr)
			reader->input = qt_stretches_next(reader->stretches);
		if (reader->input != nullptr && current_is_gone(reader))
			finish(reader, &reader->standings[reader->current]);
		else if (reader->input != nullptr)
			use_input(reader);
		else if (reader->finished < reader->standing_count)
			finish(reader, &reader->standings[reader->finished++]);
		else
			return nullptr;
	}
	return &reader->batch;
}

struct qt_passage
qt_passage_of(const struct qt_passages *reader, uint32_t item)
{
	struct qt_passage passage;

	memcpy(&passage, table_key(&reader->items, item).bytes, sizeof(passage));
	return passage;
}
