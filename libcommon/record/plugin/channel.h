/* A thread's end of its channel. Once recording has stopped, all of this does nothing. */
#pragma once

#include "base/compiler.h"
#include "record/shared.h"

/* Until a thread has a channel, `shared` is NULL and the head is at the limit. */
struct channel {
	uint32_t *words;
	struct rec_channel *shared;
	_Atomic uint32_t *head;
	uint32_t limit; /* for the head, at which there is more to do than write */
	uint32_t tid;
};

extern struct rec_shared *shared;
extern unsigned machine; /* that this QEMU emulates, as in ELF */
extern thread_local struct channel channel __attribute__((tls_model("initial-exec")));

/* Returns false if the descriptor is not qt-record's memory. */
[[nodiscard]] bool channel_attach(int fd);

/* Call in the child of a fork, whose copy of the channel is its parent's. */
void channel_disown(void);

/* Take a channel if this thread has none. Returns false if recording has stopped. */
[[nodiscard]] bool channel_is_open(void);

/* A struct rec_translation and what follows it. Returns false likewise. */
[[nodiscard]] bool channel_add_code(const uint8_t *bytes, uint32_t size);

/* The numbers are replaced by those of the reply. Returns false if none came. */
bool channel_request(enum rec_request, uint64_t numbers[3]);

/* The channel must be open. */
char *channel_text(void);

/* Fill in the call, enter, and if it returns add its result and leave. */
struct rec_call *channel_call(void);
void channel_enter_syscall(void);
void channel_leave_syscall(void);

static inline bool
channel_is_in_syscall(void)
{
	return channel.shared != nullptr && channel.shared->is_in_syscall;
}

/* Any text must follow it. */
void channel_add_trap(const struct rec_trap *);

/* QEMU has left a block. Only what it does next tells if that was a call, a restart or a fault. */
struct departure {
	uint64_t address; /* of the instruction, or 0 */
	int32_t signal;   /* if it turns out to be a fault */
	uint64_t fault_address;
};

void channel_leave_block(struct departure);

/* A signal is being delivered that did not come from outside. */
void channel_note_fault(void);

void channel_die_of(int signal);

/* The parts of channel_add. */
void channel_add_slowly(uint32_t word, uint64_t address);

static ALWAYS_INLINE void
channel_put(uint32_t head, uint32_t word, uint64_t address, bool is_access)
{
	uint32_t *const words = channel.words;

	words[head++ % REC_RING_WORDS] = word;
	if (is_access) {
		words[head++ % REC_RING_WORDS] = (uint32_t)address;
		words[head++ % REC_RING_WORDS] = (uint32_t)(address >> 32);
	}
	atomic_store_explicit(channel.head, head, memory_order_release);
}

/* A block, or an access with its address. Nothing follows a call, so this needs no stack frame. */
static ALWAYS_INLINE void
channel_add(uint32_t word, uint64_t address, bool is_access)
{
	const uint32_t head = atomic_load_explicit(channel.head, memory_order_relaxed);

	if (unlikely(channel.limit - head < (is_access ? REC_ACCESS_WORDS : 1)))
		channel_add_slowly(word, address);
	else
		channel_put(head, word, address, is_access);
}
