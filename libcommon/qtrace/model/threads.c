#include "qtrace/model/threads.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/vec.h"
#include "qtrace/records.h"

struct qt_threads {
	struct qt_events *events;
	struct qt_event event;
	enum qt_read state;
	bool is_waiting; /* the event, or the loss of events, has been read but not applied */
	uint64_t lost_from;
	qt_event_watcher *watcher;
	void *watcher_argument;

	enum qt_keeping keeping;
	struct qt_thread *running;
	uint32_t changes;
	struct table by_pid; /* the latest thread of each */
	VEC(struct qt_thread *) all;
	struct qt_memory **memories;
	size_t memory_count, memory_capacity;
	struct names names;
	struct arena arena;
};

/* A copy of a memory, or an empty one. */
static struct qt_memory *
new_memory(struct qt_threads *threads, const struct qt_memory *original)
{
	struct qt_memory *const memory = arena_allocate(&threads->arena, sizeof(*memory));

	if (original != nullptr) {
		*memory = *original;
		memory->mappings = sym_space_copy(original->mappings);
		memory->symbols = sym_space_copy(original->symbols);
	}
	memory->users = 0;
	memory->index = threads->memory_count;
	memory->changed = ++threads->changes;
	threads->memories = grow(threads->memories, &threads->memory_capacity, memory->index + 1,
		sizeof(struct qt_memory *));
	threads->memories[threads->memory_count++] = memory;
	return memory;
}

static struct qt_thread **
slot_of_pid(struct qt_threads *threads, uint64_t pid)
{
	return table_get(&threads->by_pid, table_number_key(&pid));
}

static struct qt_thread *
new_thread(struct qt_threads *threads, uint64_t pid, uint64_t born, struct qt_memory *memory)
{
	struct qt_thread *const thread = arena_allocate(&threads->arena, sizeof(*thread));

	*thread = (struct qt_thread){
		.index = threads->all.count,
		.changed = ++threads->changes,
		.pid = pid,
		.tgid = NUMBER_NONE,
		.parent = NUMBER_NONE,
		.born = born,
		.died = NUMBER_NONE,
		.status = NUMBER_NONE,
		.name = TEXT_LITERAL(""),
		.memory = memory,
	};
	memory->users++;
	vec_push(&threads->all, thread);
	*slot_of_pid(threads, pid) = thread;
	return thread;
}

struct qt_threads *
qt_threads_open(struct qt_trace *trace, enum qt_keeping keeping)
{
	struct qt_events *const events = qt_events_open(trace);

	if (events == nullptr)
		return nullptr;

	struct qt_threads *const threads = allocate(1, sizeof(*threads));

	threads->events = events;
	threads->keeping = keeping;
	threads->lost_from = UINT64_MAX;
	table_init(&threads->by_pid, sizeof(struct qt_thread *));
	names_init(&threads->names);
	threads->running = new_thread(threads, 0, NUMBER_NONE, new_memory(threads, nullptr));
	return threads;
}

void
qt_threads_close(struct qt_threads *threads)
{
	if (threads == nullptr)
		return;
	for (size_t i = 0; i < threads->memory_count; i++) {
		sym_space_free(threads->memories[i]->mappings);
		sym_space_free(threads->memories[i]->symbols);
	}
	qt_events_close(threads->events);
	table_free(&threads->by_pid);
	names_free(&threads->names);
	arena_free(&threads->arena);
	free(threads->all.at);
	free(threads->memories);
	free(threads);
}

/* The thread that an event names. One that is older than the recording starts out bare. */
static struct qt_thread *
named_thread(struct qt_threads *threads, const struct qt_event *event)
{
	struct qt_thread *const known = *slot_of_pid(threads, event->arg);

	if (known != nullptr)
		return known;
	return new_thread(threads, event->arg, event->time, new_memory(threads, nullptr));
}

static struct qt_thread *
spawn(struct qt_threads *threads, const struct qt_event *event)
{
	const struct qt_thread *const parent = threads->running;
	struct qt_memory *const shared = parent->memory;
	struct qt_memory *const memory = event->kind == QT_FORK ? new_memory(threads, shared) :
								  shared;
	struct qt_thread *const child = new_thread(threads, event->arg, event->time, memory);

	child->tgid = event->tgid;
	child->parent = parent->pid;
	child->name = parent->name;
	return child;
}

/* Take the name and the process from an event, as far as it has them. */
static struct qt_thread *
identify(struct qt_threads *threads, struct qt_thread *thread, const struct qt_event *event)
{
	const struct text name = event->text_count > 0 ? event->texts[0] : thread->name;
	const uint64_t tgid = event->tgid != NUMBER_NONE ? event->tgid : thread->tgid;

	if (event->kind == QT_EXEC || tgid != thread->tgid || !text_equal(name, thread->name))
		thread->changed = ++threads->changes;
	thread->name = names_intern(&threads->names, name);
	thread->tgid = tgid;
	return thread;
}

/* Returns whether the memory changed. */
static bool
change_memory(struct qt_threads *threads, struct qt_memory *memory, const struct qt_event *event)
{
	const bool is_symbol = event->kind == QT_SYMBOL_ADD || event->kind == QT_SYMBOL_REMOVE;
	struct sym_space **const space = is_symbol ? &memory->symbols : &memory->mappings;
	const uint64_t end = event->end == NUMBER_NONE ? event->start + 1 : event->end;

	if (event->kind == QT_MUNMAP || event->kind == QT_SYMBOL_REMOVE)
		return sym_space_unmap(space, event->start, end);

	const struct text name = names_intern(&threads->names, event->texts[0]);
	const uint64_t file_offset = is_symbol ? 0 : event->file_offset;

	if (!is_symbol && memory->program.bytes == nullptr) {
		memory->program = name;
		memory->program_start = event->start;
	}
	return sym_space_map(space,
		&(struct sym_mapping){ event->start, end, file_offset, name,
			names_intern(&threads->names, event->build_id) });
}

static void
leave_memory(const struct qt_threads *threads, const struct qt_thread *thread)
{
	struct qt_memory *const memory = thread->memory;

	if (thread->died != NUMBER_NONE || --memory->users > 0 ||
		threads->keeping == QT_KEEP_THE_DEAD)
		return;
	sym_space_free(memory->mappings);
	sym_space_free(memory->symbols);
	memory->mappings = memory->symbols = nullptr;
}

static const struct qt_thread *
apply(struct qt_threads *threads, const struct qt_event *event)
{
	struct qt_thread *const running = threads->running;

	switch (event->kind) {
	case QT_FORK:
	case QT_CLONE:
		return spawn(threads, event);
	case QT_SWITCH:
		threads->running = named_thread(threads, event);
		return threads->running;
	case QT_KTHREAD:
	case QT_NAME:
		return identify(threads, named_thread(threads, event), event);
	case QT_EXEC: /* threads that shared the old memory keep it */
		leave_memory(threads, running);
		running->memory = new_memory(threads, nullptr);
		running->memory->users = 1;
		return identify(threads, running, event);
	case QT_EXIT:
		leave_memory(threads, running);
		running->died = event->time;
		running->status = event->arg;
		break;
	case QT_MMAP:
	case QT_MUNMAP:
	case QT_SYMBOL_ADD:
	case QT_SYMBOL_REMOVE:
		if (change_memory(threads, running->memory, event))
			running->memory->changed = ++threads->changes;
		break;
	}
	return running;
}

const struct qt_event *
qt_threads_step(struct qt_threads *threads, uint64_t time, const struct qt_thread **subject)
{
	if (!threads->is_waiting)
		threads->state = qt_events_next(threads->events, &threads->event);
	threads->is_waiting = threads->state != QT_END && threads->event.time > time;
	if (threads->state == QT_DAMAGE && !threads->is_waiting)
		threads->lost_from = threads->event.time;
	if (threads->state != QT_RECORD || threads->is_waiting)
		return nullptr;
	threads->event.pid = threads->running->pid;

	const struct qt_thread *const thread = apply(threads, &threads->event);

	if (subject != nullptr)
		*subject = thread;
	if (threads->watcher != nullptr)
		threads->watcher(threads->watcher_argument, &threads->event, thread);
	return &threads->event;
}

void
qt_threads_watch(struct qt_threads *threads, qt_event_watcher *watcher, void *argument)
{
	threads->watcher = watcher;
	threads->watcher_argument = argument;
}

uint64_t
qt_threads_advance(struct qt_threads *threads, uint64_t time)
{
	while (qt_threads_step(threads, time, nullptr) != nullptr)
		continue;
	return threads->is_waiting ? threads->event.time : UINT64_MAX;
}

uint64_t
qt_threads_lost_from(const struct qt_threads *threads)
{
	return threads->lost_from;
}

const struct qt_thread *
qt_threads_running(const struct qt_threads *threads)
{
	return threads->lost_from == UINT64_MAX ? threads->running : nullptr;
}

const struct qt_thread *
qt_threads_find(const struct qt_threads *threads, uint64_t pid)
{
	struct qt_thread *const *const thread = table_look_up(
		&threads->by_pid, table_number_key(&pid));

	return thread != nullptr ? *thread : nullptr;
}

const struct qt_thread *
qt_thread_at(const struct qt_threads *threads, size_t index)
{
	return index < threads->all.count ? threads->all.at[index] : nullptr;
}

uint64_t
qt_thread_state(const struct qt_thread *thread)
{
	return (uint64_t)thread->index << 32 | max_u64(thread->changed, thread->memory->changed);
}

bool
qt_threads_state_is_over(const struct qt_threads *threads, uint64_t state)
{
	const struct qt_thread *const thread = threads->all.at[state >> 32];

	return qt_thread_state(thread) != state ||
		(thread->died != NUMBER_NONE && thread != threads->running);
}
