/* The call stacks of the threads of a core or a stopped process. */
#pragma once

#include "heap/files.h"

/* Past this many frames, a stack counts as cut. */
constexpr size_t HEAP_FRAMES_LIMIT = 4000000;

struct heap_frame {
	uint64_t
		address; /* NUMBER_UNKNOWN in a last frame that stands for those that are missing */
	uint64_t site;   /* where its code is looked up: for a return address, inside the call */
	struct text object;
};

/* From the innermost frame. All zeros is ready for use. */
struct heap_stack {
	VEC(struct heap_frame) frames;
	VEC(struct sym_location) locations; /* one for each frame */
};

/* Returns NULL after reporting why there are no stacks. */
struct heap_unwinder *heap_unwinder_open(struct heap_space *, struct heap_files *);
void heap_unwinder_close(struct heap_unwinder *);

/* Replace a stack's frames with those of a thread. */
void heap_unwind(struct heap_unwinder *, const struct heap_thread *, struct heap_stack *);

/* Find the objects and locations of its first frames, and count those left without a name. */
void heap_stack_locate(struct heap_unwinder *, struct heap_stack *, size_t count);

void heap_stack_free(struct heap_stack *);
