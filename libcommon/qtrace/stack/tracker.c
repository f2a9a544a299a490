#include "qtrace/stack/tracker.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/stack/switches.h"

/* Valid until a later thread is asked for. */
static struct qt_tracked_thread *
tracked(struct qt_tracker *tracker, const struct qt_thread *thread)
{
	tracker->threads = grow_zeroed(
		tracker->threads, &tracker->capacity, thread->index + 1, sizeof(*tracker->threads));
	return &tracker->threads[thread->index];
}

static void
release(struct qt_tracked_thread *thread)
{
	qt_shadow_free(&thread->shadow);
	qt_java_frames_free(&thread->java_frames);
	*thread = (struct qt_tracked_thread){};
}

static void
switch_to(struct qt_tracker *tracker, const struct qt_thread *next)
{
	if (tracker->running->died != NUMBER_NONE)
		release(tracked(tracker, tracker->running));
	if (tracker->is_paused)
		qt_shadow_forget(&tracked(tracker, next)->shadow);
	tracker->running = next;
}

/* A qt_event_watcher. */
static void
follow_event(void *argument, const struct qt_event *event, const struct qt_thread *subject)
{
	struct qt_tracker *const tracker = argument;
	struct qt_shadow_stack *const shadow = &tracked(tracker, subject)->shadow;

	/* A clone that starts a process is a vfork, whose child borrows the parent's stack. */
	if (event->kind == QT_FORK || event->kind == QT_CLONE)
		qt_shadow_spawn(shadow, &tracked(tracker, tracker->running)->shadow,
			event->kind == QT_FORK || subject->tgid == subject->pid);
	else if (event->kind == QT_EXEC)
		qt_shadow_exec(shadow);
	else if (event->kind == QT_SWITCH)
		switch_to(tracker, subject);
}

bool
qt_tracker_open(struct qt_tracker *tracker, struct qt_trace *trace, struct qt_locator *locator,
	const struct selection *selection, bool has_methods)
{
	const unsigned needs = QT_NEED_THREADS | QT_NEED_CODE |
		(qt_has_kernel(qt_target(trace)) ? QT_NEED_INSNS : 0) |
		(has_methods && qt_has_stream(trace, QT_STREAM_METHOD) ? QT_NEED_METHODS : 0);

	*tracker = (struct qt_tracker){ .followed = { .time = { 0, selection->time.to },
						.address = RANGE_ALL } };
	tracker->blocks = qt_blocks_open(trace, needs, &tracker->followed);
	if (tracker->blocks == nullptr)
		return false;
	tracker->running = qt_threads_running(qt_blocks_threads(tracker->blocks));
	qt_threads_watch(qt_blocks_threads(tracker->blocks), follow_event, tracker);
	qt_sites_init(&tracker->sites, trace, locator, selection->address);
	stack_tree_init(&tracker->tree);
	qt_waiting_init(&tracker->waiting);
	return true;
}

void
qt_tracker_close(struct qt_tracker *tracker)
{
	for (size_t i = 0; i < tracker->capacity; i++)
		release(&tracker->threads[i]);
	free(tracker->threads);
	free(tracker->targets);
	stack_tree_free(&tracker->tree);
	table_free(&tracker->waiting);
	qt_sites_free(&tracker->sites);
	qt_blocks_close(tracker->blocks);
}

/* An exception's cause shows in its vector, which runs next or is the next exception's target. */
static void
take_exceptions(struct qt_tracker *tracker, const struct qt_span *span)
{
	const struct qt_target *const target = qt_target(span->trace);

	for (size_t i = 0; i < tracker->target_count; i++) {
		const struct qt_vector *const vector = qt_vector_at(target,
			i + 1 < tracker->target_count ? tracker->targets[i + 1] :
							qt_span_address(span, 0));

		if (vector == nullptr)
			continue;

		const struct qt_site site = qt_site_of_address(
			&tracker->sites, tracker->targets[i]);

		qt_shadow_exception(&tracker->current->shadow, vector->cause, &site);
	}
}

static void
note_exceptions(struct qt_tracker *tracker, const struct qt_span *span)
{
	tracker->is_paused = false;
	tracker->target_count = 0;
	tracker->targets = grow(tracker->targets, &tracker->target_capacity,
		span->raw_exception_count, sizeof(uint64_t));
	for (size_t i = 0; i < span->raw_exception_count; i++) {
		if (span->raw_exceptions[i].time == span->end_time)
			tracker->targets[tracker->target_count++] = span->raw_exceptions[i].target;
		else
			tracker->is_paused = true;
	}
}

static void
take_methods(struct qt_tracker *tracker, const struct qt_span *span)
{
	const struct qt_methods *const methods = qt_blocks_methods(tracker->blocks);
	struct qt_method_stack stack = {};

	if (methods != nullptr && !qt_methods_are_lost(methods))
		stack = qt_methods_stack(methods, span->thread);
	qt_java_frames_set(
		&tracker->current->java_frames, &tracker->current->shadow, stack, &tracker->sites);
}

const struct qt_span *
qt_tracker_next(struct qt_tracker *tracker)
{
	if (tracker->is_paused)
		qt_shadow_forget(&tracked(tracker, tracker->running)->shadow);

	const struct qt_span *const span = qt_blocks_next(tracker->blocks);

	if (span == nullptr)
		return nullptr;
	qt_sites_switch_to(&tracker->sites, qt_span_memory(span));
	tracker->is_lost |= span->thread == nullptr ||
		(span->insns == NUMBER_UNKNOWN && !span->lacks_cycles);
	if (tracker->is_lost)
		return span;
	tracker->current = tracked(tracker, span->thread);
	if (!qt_has_kernel(qt_target(span->trace))) {
		tracker->current->shadow.waiting = &tracker->waiting;
		tracker->current->shadow.memory = span->thread->memory->index;
	}
	take_methods(tracker, span);
	take_exceptions(tracker, span);
	note_exceptions(tracker, span);
	return span;
}

size_t
qt_tracker_forget_stacks(struct qt_tracker *tracker)
{
	size_t open_frames = 0;

	stack_tree_free(&tracker->tree);
	stack_tree_init(&tracker->tree);
	for (size_t i = 0; i < tracker->capacity; i++) {
		struct qt_tracked_thread *const thread = &tracker->threads[i];

		qt_java_frames_restart(&thread->java_frames);
		open_frames += thread->shadow.callers.count + thread->java_frames.methods.count;
	}
	return open_frames;
}
