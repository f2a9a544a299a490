/* Follow every thread's stack through the blocks, exceptions and events of a trace. */
#pragma once

#include "qtrace/exec/blocks.h"
#include "qtrace/stack/java_frames.h"

struct qt_tracked_thread {
	struct qt_shadow_stack shadow;
	struct qt_java_frames java_frames;
};

struct qt_tracker {
	struct selection followed;
	struct qt_blocks *blocks;
	struct qt_sites sites;
	struct stack_tree tree;
	struct table waiting; /* see switches.h */

	struct qt_tracked_thread *threads; /* by index */
	size_t capacity;
	const struct qt_thread *running;
	struct qt_tracked_thread *current; /* the last span's */
	bool is_lost;                      /* damage hides all stacks from here on */
	bool is_paused;                    /* tracing was switched off in the last span */

	/* The exceptions that ended the last span: the next block will tell their cause. */
	uint64_t *targets;
	size_t target_count, target_capacity;
};

/*
 * Every block up to the end of the selected time is followed, and its site says whether its address
 * is selected. Returns false after reporting why not.
 */
[[nodiscard]] bool qt_tracker_open(struct qt_tracker *, struct qt_trace *, struct qt_locator *,
	const struct selection *, bool has_methods);
void qt_tracker_close(struct qt_tracker *);

/* The next span, or NULL. Take all of its blocks with qt_tracker_step before the next call. */
const struct qt_span *qt_tracker_next(struct qt_tracker *);

/* Empty the tree. Returns how many frames the threads have open, which will soon be back in it. */
size_t qt_tracker_forget_stacks(struct qt_tracker *);

/*
 * Move on through the span's next block, and as many more up to a limit as surely have the same
 * stack. Returns how many blocks that was, and the site of the first.
 */
static ALWAYS_INLINE size_t
qt_tracker_step(struct qt_tracker *tracker, const uint32_t *blocks, size_t limit,
	const struct qt_site **first)
{
	*first = qt_site_of_block(&tracker->sites, blocks[0]);

	const size_t length = qt_sites_run_length(&tracker->sites, blocks, limit);

	tracker->is_lost |= (*first)->address == NUMBER_UNKNOWN;
	if (unlikely(tracker->is_lost))
		return length;

	struct qt_tracked_thread *const thread = tracker->current;

	qt_shadow_step(&thread->shadow, *first);
	if (thread->java_frames.methods.count > 0)
		qt_java_frames_update(&thread->java_frames, &thread->shadow);
	if (length > 1)
		thread->shadow.site = tracker->sites.sites[blocks[length - 1]];
	return length;
}

/* The stack of labels after the last step. */
static ALWAYS_INLINE uint32_t
qt_tracker_stack(struct qt_tracker *tracker)
{
	if (unlikely(tracker->is_lost))
		return stack_push(&tracker->tree, STACK_EMPTY, QT_FRAME_UNKNOWN);
	return qt_java_frames_stack(
		&tracker->current->java_frames, &tracker->current->shadow, &tracker->tree);
}
