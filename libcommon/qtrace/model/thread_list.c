#include "qtrace/model/thread_list.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/exec/blocks.h"

struct qt_thread_list {
	struct selection selection;
	bool lists_mappings;
	bool is_unknown;
	struct qt_blocks *blocks; /* if there are any, they own the threads */
	struct qt_threads *threads;

	uint64_t *cycles; /* by thread */
	size_t cycles_capacity;
	uint64_t ownerless_cycles;

	size_t next_index;
	struct qt_thread_list_entry entry;
};

static uint64_t *
cycles_of(struct qt_thread_list *thread_list, const struct qt_thread *thread)
{
	if (thread == nullptr)
		return &thread_list->ownerless_cycles;
	thread_list->cycles = grow_zeroed(thread_list->cycles, &thread_list->cycles_capacity,
		thread->index + 1, sizeof(uint64_t));
	return &thread_list->cycles[thread->index];
}

static void
count_cycles(struct qt_thread_list *thread_list)
{
	const struct qt_span *span;

	while ((span = qt_blocks_next(thread_list->blocks)) != nullptr) {
		const size_t last = span->count - 1;

		if (!span->lacks_cycles)
			*cycles_of(thread_list, span->thread) += span->times[last] +
				span->cycles[last] - span->times[0];
	}
}

static struct qt_thread_list *
open_thread_list(
	struct qt_trace *trace, unsigned needs, const struct selection *selection, uint64_t time)
{
	struct qt_thread_list *const thread_list = allocate(1, sizeof(*thread_list));

	thread_list->selection = *selection;
	/* Thread 0 is the kernel's first, which in the recording of a program only starts that. */
	thread_list->next_index = qt_target(trace)->kernel_start == UINT64_MAX;
	if (!(needs & QT_NEED_CYCLES)) {
		thread_list->threads = qt_threads_open(trace, QT_KEEP_THE_DEAD);
	} else if ((thread_list->blocks = qt_blocks_open(
			    trace, QT_NEED_THREADS | QT_NEED_CYCLES, selection)) != nullptr) {
		thread_list->threads = qt_blocks_threads(thread_list->blocks);
		count_cycles(thread_list);
	}
	if (thread_list->threads == nullptr) {
		qt_thread_list_close(thread_list);
		return nullptr;
	}
	(void)qt_threads_advance(thread_list->threads, time);
	return thread_list;
}

struct qt_thread_list *
qt_thread_list_open(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	return open_thread_list(trace, needs, selection, UINT64_MAX);
}

struct qt_thread_list *
qt_thread_list_open_mappings(
	struct qt_trace *trace, uint64_t time, const struct selection *selection)
{
	struct qt_thread_list *const thread_list = open_thread_list(trace, 0, selection, time);

	if (thread_list == nullptr)
		return nullptr;
	thread_list->lists_mappings = true;
	if (time == UINT64_MAX)
		return thread_list;
	thread_list->selection.time = (struct range){ time, time + 1 };
	/* How things stood at a time after the damage is anybody's guess. */
	thread_list->is_unknown = qt_threads_running(thread_list->threads) == nullptr;
	return thread_list;
}

void
qt_thread_list_close(struct qt_thread_list *thread_list)
{
	if (thread_list == nullptr)
		return;
	if (thread_list->blocks != nullptr)
		qt_blocks_close(thread_list->blocks);
	else
		qt_threads_close(thread_list->threads);
	free(thread_list->cycles);
	free(thread_list);
}

static bool
lived_in(const struct qt_thread *thread, struct range time)
{
	return time.from < time.to && (thread->born == NUMBER_NONE || thread->born < time.to) &&
		(thread->died == NUMBER_NONE || thread->died >= time.from);
}

static bool
next_thread(struct qt_thread_list *thread_list)
{
	struct qt_thread_list_entry *const entry = &thread_list->entry;
	const struct qt_thread *thread;

	while ((thread = qt_thread_at(thread_list->threads, thread_list->next_index++)) !=
		nullptr) {
		*entry = (struct qt_thread_list_entry){ *thread, *cycles_of(thread_list, thread),
			nullptr };
		if (thread->died == NUMBER_NONE &&
			qt_threads_lost_from(thread_list->threads) != UINT64_MAX)
			entry->thread.died = entry->thread.status = NUMBER_UNKNOWN;
		if (selects_pid(&thread_list->selection, thread->pid) &&
			(entry->cycles > 0 || lived_in(thread, thread_list->selection.time)))
			return true;
	}
	return false;
}

static bool
next_ownerless(struct qt_thread_list *thread_list)
{
	static const struct qt_thread unknown = {
		.pid = NUMBER_UNKNOWN,
		.tgid = NUMBER_UNKNOWN,
		.parent = NUMBER_UNKNOWN,
		.born = NUMBER_UNKNOWN,
		.died = NUMBER_UNKNOWN,
		.status = NUMBER_UNKNOWN,
	};

	thread_list->entry = (struct qt_thread_list_entry){ unknown, thread_list->ownerless_cycles,
		nullptr };
	thread_list->ownerless_cycles = 0;
	return thread_list->entry.cycles > 0;
}

const struct qt_thread_list_entry *
qt_thread_list_next(struct qt_thread_list *thread_list)
{
	struct qt_thread_list_entry *const entry = &thread_list->entry;

	if (thread_list->is_unknown)
		return nullptr;
	if (!thread_list->lists_mappings)
		return next_thread(thread_list) || next_ownerless(thread_list) ? entry : nullptr;
	if (entry->mapping != nullptr)
		entry->mapping = sym_space_above(
			entry->thread.memory->mappings, entry->mapping->end);
	while (entry->mapping == nullptr && next_thread(thread_list))
		entry->mapping = sym_space_above(entry->thread.memory->mappings, 0);
	return entry->mapping != nullptr ? entry : nullptr;
}
