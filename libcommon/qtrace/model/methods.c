#include "qtrace/model/methods.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/table.h"

struct frames {
	const struct qt_thread *thread; /* whose they are, and in which memory */
	const struct qt_memory *memory;
	struct qt_method_frame *frames;
	size_t depth, capacity;
};

struct qt_methods {
	struct qt_trace *trace;
	struct qt_threads *threads;
	struct qt_dexlist *dexlist; /* NULL if the trace has none */
	struct qt_calls *calls;
	struct qt_call next;
	enum qt_read state;
	struct qt_method_event event;
	uint64_t entries;
	size_t unnamed;

	struct table by_place; /* the methods, by mapped path and offset */
	struct table by_pid;   /* struct frames */
	struct table open;     /* how many frames each pid has for each address */
	struct arena arena;
};

static const struct qt_method native = { .id = 1, .is_native = true, .name = TEXT_LITERAL("") };
static const struct qt_method unmapped = { .id = 2 };

struct qt_methods *
qt_methods_open(struct qt_trace *trace, struct qt_threads *threads)
{
	struct qt_methods *const methods = allocate(1, sizeof(*methods));

	methods->trace = trace;
	methods->threads = threads;
	table_init(&methods->by_place, sizeof(struct qt_method *));
	table_init(&methods->by_pid, sizeof(struct frames));
	table_init(&methods->open, sizeof(size_t));
	if ((methods->calls = qt_calls_open(trace)) == nullptr ||
		(qt_has_stream(trace, QT_STREAM_DEXLIST) &&
			(methods->dexlist = qt_dexlist_open(trace)) == nullptr)) {
		qt_methods_close(methods);
		return nullptr;
	}
	methods->state = qt_calls_next(methods->calls, &methods->next);
	return methods;
}

void
qt_methods_close(struct qt_methods *methods)
{
	if (methods == nullptr)
		return;
	for (uint32_t id = 0; (id = table_next(&methods->by_pid, id)) != 0;)
		free(((struct frames *)table_value(&methods->by_pid, id))->frames);
	qt_calls_close(methods->calls);
	qt_dexlist_close(methods->dexlist);
	table_free(&methods->by_place);
	table_free(&methods->by_pid);
	table_free(&methods->open);
	arena_free(&methods->arena);
	free(methods);
}

void
qt_methods_warn(const struct qt_methods *methods)
{
	if (methods == nullptr || methods->unnamed == 0 ||
		qt_read_state(methods->trace, QT_STREAM_DEXLIST)->is_damaged)
		return;
	report_add(qt_report(methods->trace), STATUS_OK, "%s; %zu of %zu method%s unnamed",
		methods->dexlist != nullptr ?
			"qtrace.dexlist is incomplete, or is of another build" :
			"the trace has no qtrace.dexlist",
		methods->unnamed, methods->by_place.count, plural(methods->by_place.count));
}

static void *
value_of_pair(struct table *table, uint64_t first, uint64_t second)
{
	const uint64_t pair[] = { first, second };

	return table_get(table, (struct text){ (const char *)pair, sizeof(pair) });
}

static const struct qt_method *
method_at(struct qt_methods *methods, const struct qt_thread *thread, uint64_t address)
{
	const struct sym_mapping *const mapping = thread != nullptr ?
		sym_space_below(thread->memory->mappings, address) :
		nullptr;

	if (mapping == nullptr || address >= mapping->end)
		return &unmapped;

	/* Paths are interned, so the pointer stands for the file. */
	const uint64_t offset = address - mapping->start + mapping->file_offset;
	struct qt_method **const known = value_of_pair(
		&methods->by_place, (uintptr_t)mapping->name.bytes, offset);

	if (*known == nullptr) {
		*known = arena_allocate(&methods->arena, sizeof(**known));
		(*known)->id = unmapped.id + (uint32_t)methods->by_place.count;
		(*known)->object = mapping->name;
		if (methods->dexlist != nullptr)
			(*known)->name = qt_dexlist_find(methods->dexlist, mapping->name, offset);
		methods->unnamed += (*known)->name.bytes == nullptr;
	}
	return *known;
}

/* What an exit must share with its entry. A native method's two addresses may differ. */
static uint64_t
match_of(const struct qt_method *method, uint64_t address)
{
	return method->is_native ? NUMBER_NONE : address;
}

static size_t *
open_count(struct qt_methods *methods, uint64_t match)
{
	return value_of_pair(&methods->open, methods->event.call.pid, match);
}

/* Returns the frame's match. */
static uint64_t
pop(struct qt_methods *methods, struct frames *stack)
{
	const struct qt_method_frame *const frame = &stack->frames[--stack->depth];
	const uint64_t match = match_of(frame->method, frame->address);

	--*open_count(methods, match);
	return match;
}

static bool
belongs_to(const struct frames *stack, const struct qt_thread *thread)
{
	return stack->thread == thread && stack->memory == thread->memory;
}

/* The stack of the event's pid, emptied if it is left over from another thread or program. */
static struct frames *
stack_of_event(struct qt_methods *methods, const struct qt_thread *thread)
{
	struct frames *const stack = table_get(
		&methods->by_pid, table_number_key(&methods->event.call.pid));

	if (thread == nullptr || belongs_to(stack, thread))
		return stack;
	while (stack->depth > 0)
		(void)pop(methods, stack);
	stack->thread = thread;
	stack->memory = thread->memory;
	return stack;
}

static void
apply(struct qt_methods *methods, struct qt_method_event *event, struct frames *stack)
{
	const uint64_t match = match_of(event->method, event->call.address);
	size_t *const count = open_count(methods, match);

	if (event->call.kind == QT_CALL_ENTER) {
		++*count;
		event->depth = stack->depth++;
		stack->frames = grow(
			stack->frames, &stack->capacity, stack->depth, sizeof(*stack->frames));
		stack->frames[event->depth] = (struct qt_method_frame){ event->method,
			event->call.address, ++methods->entries };
	} else if (*count > 0) {
		while (pop(methods, stack) != match)
			continue;
		event->depth = stack->depth;
	}
}

uint64_t
qt_methods_next_time(const struct qt_methods *methods)
{
	return methods->state == QT_RECORD ? methods->next.time : UINT64_MAX;
}

const struct qt_method_event *
qt_methods_step(struct qt_methods *methods, uint64_t time)
{
	struct qt_method_event *const event = &methods->event;

	if (methods->state != QT_RECORD || methods->next.time > time)
		return nullptr;
	*event = (struct qt_method_event){ methods->next, &native, NUMBER_NONE };
	methods->state = qt_calls_next(methods->calls, &methods->next);
	(void)qt_threads_advance(methods->threads, event->call.time);

	const bool knows_threads = qt_threads_running(methods->threads) != nullptr;
	const struct qt_thread *const thread = knows_threads ?
		qt_threads_find(methods->threads, event->call.pid) :
		nullptr;

	if (knows_threads && thread == nullptr)
		qt_reject(methods->trace, QT_STREAM_METHOD, event->call.time,
			"a thread is not in qtrace.pid, which may be from another run");
	if (!event->call.is_native)
		event->method = method_at(methods, thread, event->call.address);
	apply(methods, event, stack_of_event(methods, thread));
	return event;
}

bool
qt_methods_are_lost(const struct qt_methods *methods)
{
	return qt_read_state(methods->trace, QT_STREAM_METHOD)->is_damaged;
}

struct qt_method_stack
qt_methods_stack(const struct qt_methods *methods, const struct qt_thread *thread)
{
	const struct frames *const stack = table_look_up(
		&methods->by_pid, table_number_key(&thread->pid));

	if (stack == nullptr || !belongs_to(stack, thread))
		return (struct qt_method_stack){};
	return (struct qt_method_stack){ stack->depth, stack->frames };
}

const struct qt_method *
qt_methods_current(const struct qt_methods *methods, const struct qt_thread *thread)
{
	if (thread == nullptr || qt_methods_are_lost(methods))
		return nullptr;

	const struct qt_method_stack stack = qt_methods_stack(methods, thread);

	return stack.depth > 0 ? stack.frames[stack.depth - 1].method : &native;
}

const char *
qt_call_name(const struct qt_call *call)
{
	static const char *const names[][2] = {
		[QT_CALL_ENTER] = { "enter", "native-enter" },
		[QT_CALL_EXIT] = { "exit", "native-exit" },
		[QT_CALL_UNWIND] = { "unwind", "native-unwind" },
	};

	return names[call->kind][call->is_native];
}
