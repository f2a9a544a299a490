/*
 * Threads and memories have separate timelines, so that a change to a memory that many threads
 * share is stored once. Snapshots of a memory share their mappings (sym/space.h).
 */
#include "qtrace/model/history.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"
#include "base/vec.h"

struct snapshot {
	uint64_t time; /* from which it holds */
	union {
		struct qt_thread thread;
		struct qt_memory memory;
	};
};

struct timeline {
	VEC(struct snapshot) snapshots;
	uint32_t changed; /* of the last snapshot */
};

struct qt_history {
	const struct qt_target *target;
	struct qt_threads *threads;
	struct table pids;     /* timelines of threads */
	struct table memories; /* timelines of memories, by index */
	struct table paths;
};

static struct timeline *
timeline_of(struct table *table, uint64_t key)
{
	return table_get(table, table_number_key(&key));
}

/* The snapshot to fill for a change. Only the last change of one instant can be seen. */
static struct snapshot *
snapshot_at(struct timeline *timeline, uint64_t time, uint32_t changed)
{
	timeline->changed = changed;
	if (timeline->snapshots.count == 0 ||
		timeline->snapshots.at[timeline->snapshots.count - 1].time < time) {
		vec_push(&timeline->snapshots, (struct snapshot){ .time = time });
	}
	return &timeline->snapshots.at[timeline->snapshots.count - 1];
}

static void
release(const struct qt_memory *memory)
{
	sym_space_free(memory->mappings);
	sym_space_free(memory->symbols);
}

static void
record(struct qt_history *history, const struct qt_thread *thread, uint64_t time)
{
	const struct qt_memory *const memory = thread->memory;
	struct timeline *const of_pid = timeline_of(&history->pids, thread->pid);
	struct timeline *const of_memory = timeline_of(&history->memories, memory->index);

	if (thread->changed > of_pid->changed)
		snapshot_at(of_pid, time, thread->changed)->thread = *thread;
	if (memory->changed > of_memory->changed) {
		struct qt_memory *const copy =
			&snapshot_at(of_memory, time, memory->changed)->memory;

		release(copy);
		*copy = *memory;
		copy->mappings = sym_space_copy(memory->mappings);
		copy->symbols = sym_space_copy(memory->symbols);
	}
}

struct qt_history *
qt_history_open(struct qt_trace *trace)
{
	struct qt_threads *const threads = qt_threads_open(trace, QT_KEEP_THE_DEAD);

	if (threads == nullptr)
		return nullptr;

	struct qt_history *const history = allocate(1, sizeof(*history));
	const struct qt_thread *subject;
	const struct qt_event *event;

	history->target = qt_target(trace);
	history->threads = threads;
	table_init(&history->pids, sizeof(struct timeline));
	table_init(&history->memories, sizeof(struct timeline));
	table_init(&history->paths, 0);
	record(history, qt_thread_at(threads, 0), 0);
	while ((event = qt_threads_step(threads, UINT64_MAX, &subject)) != nullptr) {
		record(history, subject, event->time);
		if (event->kind == QT_MMAP)
			(void)table_intern(&history->paths, event->texts[0]);
	}
	return history;
}

static void
free_timelines(struct table *table, bool of_memories)
{
	for (uint32_t id = 0; (id = table_next(table, id)) != 0;) {
		const struct timeline *const timeline = table_value(table, id);

		for (size_t i = 0; of_memories && i < timeline->snapshots.count; i++)
			release(&timeline->snapshots.at[i].memory);
		free(timeline->snapshots.at);
	}
	table_free(table);
}

void
qt_history_close(struct qt_history *history)
{
	if (history == nullptr)
		return;
	free_timelines(&history->pids, false);
	free_timelines(&history->memories, true);
	table_free(&history->paths);
	qt_threads_close(history->threads);
	free(history);
}

/* The snapshot that holds at a time, or NULL. *span shrinks to the times with the same answer. */
static const struct snapshot *
find_snapshot(const struct table *table, uint64_t number, uint64_t time, struct range *span)
{
	const struct timeline *const timeline = table_look_up(table, table_number_key(&number));

	if (timeline == nullptr)
		return nullptr;

	size_t low = 0;

	for (size_t high = timeline->snapshots.count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (timeline->snapshots.at[middle].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < timeline->snapshots.count)
		span->to = min_u64(span->to, timeline->snapshots.at[low].time);
	if (low == 0)
		return nullptr;
	span->from = max_u64(span->from, timeline->snapshots.at[low - 1].time);
	return &timeline->snapshots.at[low - 1];
}

void
qt_history_find(const struct qt_history *history, uint64_t pid, uint64_t time, struct qt_view *view)
{
	const uint64_t lost_from = qt_threads_lost_from(history->threads);

	*view = (struct qt_view){
		.pid = pid, .time = { 0, lost_from }, .common_from = history->target->kernel_start
	};
	if (time >= lost_from) {
		view->time = (struct range){ lost_from, UINT64_MAX };
		return;
	}

	const struct snapshot *const of_pid = find_snapshot(&history->pids, pid, time, &view->time);

	if (of_pid == nullptr)
		return;

	const size_t index = of_pid->thread.memory->index;
	const struct snapshot *const of_memory = find_snapshot(
		&history->memories, index, time, &view->time);

	if (of_memory == nullptr)
		return;
	view->thread = &of_pid->thread;
	view->memory = &of_memory->memory;
	view->id = (uint64_t)view->thread->changed << 32 | view->memory->changed;

	const struct sym_mapping *const highest = sym_space_below(
		view->memory->mappings, UINT64_MAX);

	if (highest != nullptr)
		view->common_from = max_u64(view->common_from, highest->end);
}

bool
qt_history_path(const struct qt_history *history, uint32_t *position, struct text *path)
{
	*position = table_next(&history->paths, *position);
	if (*position != 0)
		*path = table_key(&history->paths, *position);
	return *position != 0;
}
