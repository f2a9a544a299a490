/* A thread's end of its lane. Once recording has stopped, all of this does nothing. */
#pragma once

#include "base/compiler.h"
#include "record/shared.h"

/* All zeros is a thread that has no lane yet. */
struct lane {
	uint32_t *words;
	struct rec_lane *shared;
	uint32_t head;
	uint32_t limit; /* for the head, at which there is more to do than write */
	uint32_t tid;
};

extern struct rec_shared *shared;
extern _Thread_local struct lane lane __attribute__((tls_model("initial-exec")));

/* Returns false if the descriptor is not qt-record's memory. */
bool lane_attach(int fd) MUST_CHECK;

/* Call in the child of a fork, whose copy of the lane is its parent's. */
void lane_disown(void);

/* Take a lane if this thread has none. Returns false if recording has stopped. */
bool lane_is_open(void) MUST_CHECK;

/* Wait until REC_ACCESS_WORDS fit below the limit. Returns false likewise. */
bool lane_make_room(void) MUST_CHECK;

/* A struct rec_translation and what follows it. */
void lane_add_code(const uint8_t *bytes, uint32_t size);

/* The numbers are replaced by those of the answer. Returns false if none came. */
bool lane_request(enum rec_request, uint64_t numbers[3]);

/* Of an open lane. */
char *lane_text(void);

static ALWAYS_INLINE void
lane_add(const uint32_t words[], uint32_t count)
{
	if (unlikely(lane.limit - lane.head < count) && !lane_make_room())
		return;

	const uint32_t head = lane.head;

	for (uint32_t i = 0; i < count; i++)
		lane.words[(head + i) % REC_RING_WORDS] = words[i];
	lane.head = head + count;
	atomic_store_explicit(&lane.shared->head, head + count, memory_order_release);
}
