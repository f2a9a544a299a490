#include "qtrace/model/thread_list.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/exec/blocks.h"

struct qt_census {
	struct selection selection;
	bool lists_mappings;
	bool is_unknown;
	struct qt_blocks *blocks; /* if there are any, they own the threads */
	struct qt_threads *threads;

	uint64_t *cycles; /* by thread */
	size_t cycles_capacity;
	uint64_t ownerless_cycles;

	size_t next_index;
	struct qt_census_entry entry;
};

static uint64_t *
cycles_of(struct qt_census *census, const struct qt_thread *thread)
{
	if (thread == nullptr)
		return &census->ownerless_cycles;
	census->cycles = grow_zeroed(
		census->cycles, &census->cycles_capacity, thread->index + 1, sizeof(uint64_t));
	return &census->cycles[thread->index];
}

static void
count_cycles(struct qt_census *census)
{
	const struct qt_span *span;

	while ((span = qt_blocks_next(census->blocks)) != nullptr) {
		const size_t last = span->count - 1;

		if (!span->lacks_cycles)
			*cycles_of(census, span->thread) += span->times[last] + span->cycles[last] -
				span->times[0];
	}
}

static struct qt_census *
open_census(
	struct qt_trace *trace, unsigned needs, const struct selection *selection, uint64_t time)
{
	struct qt_census *const census = allocate(1, sizeof(*census));

	census->selection = *selection;
	/* Thread 0 is the kernel's first, which in the recording of a program only starts that. */
	census->next_index = qt_target(trace)->kernel_start == UINT64_MAX;
	if (!(needs & QT_NEED_CYCLES)) {
		census->threads = qt_threads_open(trace, QT_KEEP_THE_DEAD);
	} else if ((census->blocks = qt_blocks_open(
			    trace, QT_NEED_THREADS | QT_NEED_CYCLES, selection)) != nullptr) {
		census->threads = qt_blocks_threads(census->blocks);
		count_cycles(census);
	}
	if (census->threads == nullptr) {
		qt_census_close(census);
		return nullptr;
	}
	(void)qt_threads_advance(census->threads, time);
	return census;
}

struct qt_census *
qt_census_of_threads(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	return open_census(trace, needs, selection, UINT64_MAX);
}

struct qt_census *
qt_census_of_mappings(struct qt_trace *trace, uint64_t time, const struct selection *selection)
{
	struct qt_census *const census = open_census(trace, 0, selection, time);

	if (census == nullptr)
		return nullptr;
	census->lists_mappings = true;
	if (time == UINT64_MAX)
		return census;
	census->selection.time = (struct range){ time, time + 1 };
	/* How things stood at a time after the damage is anybody's guess. */
	census->is_unknown = qt_threads_running(census->threads) == nullptr;
	return census;
}

void
qt_census_close(struct qt_census *census)
{
	if (census == nullptr)
		return;
	if (census->blocks != nullptr)
		qt_blocks_close(census->blocks);
	else
		qt_threads_close(census->threads);
	free(census->cycles);
	free(census);
}

static bool
lived_in(const struct qt_thread *thread, struct range time)
{
	return time.from < time.to && (thread->born == NUMBER_NONE || thread->born < time.to) &&
		(thread->died == NUMBER_NONE || thread->died >= time.from);
}

static bool
next_thread(struct qt_census *census)
{
	struct qt_census_entry *const entry = &census->entry;
	const struct qt_thread *thread;

	while ((thread = qt_thread_at(census->threads, census->next_index++)) != nullptr) {
		*entry = (struct qt_census_entry){ *thread, *cycles_of(census, thread), nullptr };
		if (thread->died == NUMBER_NONE &&
			qt_threads_lost_from(census->threads) != UINT64_MAX)
			entry->thread.died = entry->thread.status = NUMBER_UNKNOWN;
		if (selects_pid(&census->selection, thread->pid) &&
			(entry->cycles > 0 || lived_in(thread, census->selection.time)))
			return true;
	}
	return false;
}

static bool
next_ownerless(struct qt_census *census)
{
	static const struct qt_thread unknown = {
		.pid = NUMBER_UNKNOWN,
		.tgid = NUMBER_UNKNOWN,
		.parent = NUMBER_UNKNOWN,
		.born = NUMBER_UNKNOWN,
		.died = NUMBER_UNKNOWN,
		.status = NUMBER_UNKNOWN,
	};

	census->entry = (struct qt_census_entry){ unknown, census->ownerless_cycles, nullptr };
	census->ownerless_cycles = 0;
	return census->entry.cycles > 0;
}

const struct qt_census_entry *
qt_census_next(struct qt_census *census)
{
	struct qt_census_entry *const entry = &census->entry;

	if (census->is_unknown)
		return nullptr;
	if (!census->lists_mappings)
		return next_thread(census) || next_ownerless(census) ? entry : nullptr;
	if (entry->mapping != nullptr)
		entry->mapping = sym_space_above(
			entry->thread.memory->mappings, entry->mapping->end);
	while (entry->mapping == nullptr && next_thread(census))
		entry->mapping = sym_space_above(entry->thread.memory->mappings, 0);
	return entry->mapping != nullptr ? entry : nullptr;
}
