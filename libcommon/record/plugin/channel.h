/* A thread's end of its lane. Once recording has stopped, all of this does nothing. */
#pragma once

#include "base/compiler.h"
#include "record/shared.h"

/* Until a thread has a lane, `shared` is NULL and the head is at the limit. */
struct lane {
	uint32_t *words;
	struct rec_lane *shared;
	_Atomic uint32_t *head;
	uint32_t limit; /* for the head, at which there is more to do than write */
	uint32_t tid;
};

extern struct rec_shared *shared;
extern thread_local struct lane lane __attribute__((tls_model("initial-exec")));

/* Returns false if the descriptor is not qt-record's memory. */
[[nodiscard]] bool lane_attach(int fd);

/* Call in the child of a fork, whose copy of the lane is its parent's. */
void lane_disown(void);

/* Take a lane if this thread has none. Returns false if recording has stopped. */
[[nodiscard]] bool lane_is_open(void);

/* A struct rec_translation and what follows it. Returns false likewise. */
[[nodiscard]] bool lane_add_code(const uint8_t *bytes, uint32_t size);

/* The numbers are replaced by those of the answer. Returns false if none came. */
bool lane_request(enum rec_request, uint64_t numbers[3]);

/* Of an open lane. */
char *lane_text(void);

/* These two are parts of lane_add. */
void lane_add_slowly(uint32_t word, uint64_t address);

static ALWAYS_INLINE void
lane_put(uint32_t head, uint32_t word, uint64_t address, bool is_access)
{
	uint32_t *const words = lane.words;

	words[head++ % REC_RING_WORDS] = word;
	if (is_access) {
		words[head++ % REC_RING_WORDS] = (uint32_t)address;
		words[head++ % REC_RING_WORDS] = (uint32_t)(address >> 32);
	}
	atomic_store_explicit(lane.head, head, memory_order_release);
}

/* A block, or an access with its address. Nothing follows a call, so this needs no stack frame. */
static ALWAYS_INLINE void
lane_add(uint32_t word, uint64_t address, bool is_access)
{
	const uint32_t head = atomic_load_explicit(lane.head, memory_order_relaxed);

	if (unlikely(lane.limit - head < (is_access ? REC_ACCESS_WORDS : 1)))
		lane_add_slowly(word, address);
	else
		lane_put(head, word, address, is_access);
}
