/*
 * One thread's open calls and Dalvik methods as an interned stack. A method stands on the function
 * that entered it, and sinks to that function's caller if it outlives it. All zeros is empty.
 */
#pragma once

#include "base/stacks.h"
#include "base/vec.h"
#include "qtrace/model/methods.h"
#include "qtrace/stack/shadow_stack.h"

struct qt_java_frames {
	uint32_t *stacks; /* for each function of the shadow stack: the stack through it and its
			     methods */
	size_t valid;     /* how many of those hold, as far as the shadow stack has kept them */
	size_t stack_capacity;

	VEC(struct qt_java_frame) methods;
};

void qt_java_frames_free(struct qt_java_frames *);

/* Take on the methods that a thread is now in. Call this before its shadow stack's next step. */
void qt_java_frames_set(struct qt_java_frames *, struct qt_shadow_stack *, struct qt_method_stack,
	struct qt_sites *);

/* Call after each step of the shadow stack, while there are methods. */
void qt_java_frames_update(struct qt_java_frames *, struct qt_shadow_stack *);

uint32_t qt_java_frames_stack(
	struct qt_java_frames *, struct qt_shadow_stack *, struct stack_tree *);

/* Call after emptying the tree. */
static inline void
qt_java_frames_restart(struct qt_java_frames *java_frames)
{
	java_frames->valid = 0;
}
