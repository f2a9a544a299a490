/*
 * The memory that qt-record shares with its QEMU plugin, in every process of the program.
 *
 * Each thread has a channel: a ring of the blocks that it ran, a ring of the code that it
 * translated, and room for one request. It alone writes them, and they stay readable however it
 * dies. The program can write here too, by accident, so qt-record trusts none of it.
 */
#pragma once

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

constexpr int REC_PROTOCOL = 1;
constexpr int REC_CHANNELS = 1024;
constexpr size_t REC_RING_WORDS = 1 << 20;
constexpr size_t REC_CODE_BYTES = 1 << 18;
constexpr int REC_MEMOS = 1 << 18;
constexpr size_t REC_INSNS_LIMIT = 512; /* of a block, as in QEMU */
constexpr size_t REC_INSN_LIMIT = 15;   /* bytes */
constexpr size_t REC_TEXT_LIMIT = 100;
constexpr int REC_CACHE_LINE = 64;
constexpr int REC_PAGE = 4096;         /* the least of any guest */
constexpr int REC_HOST_PAGE = 1 << 16; /* the most of any host */

/*
 * A word of the ring is the number of a translation. Or it is an access by an instruction of the
 * last block: these bits and its index, and then two words of address, the low one first.
 */
constexpr uint32_t REC_ACCESS = UINT32_C(1) << 31;
constexpr uint32_t REC_STORE = UINT32_C(1) << 30;
constexpr uint32_t REC_TRANSLATIONS_LIMIT = UINT32_C(1) << 28;
constexpr uint32_t REC_ACCESS_WORDS = 3;

/* In the ring of code, this is followed by each instruction's length, their bytes, and the text. */
struct rec_translation {
	uint64_t address;
	uint32_t number;
	uint16_t insns;
	uint16_t byte_count;
	uint32_t text_length; /* of the last instruction's disassembly, if the mode is in doubt */
	uint32_t size;        /* with all that follows */
};

constexpr size_t REC_TRANSLATION_LIMIT = sizeof(struct rec_translation) +
	(size_t)REC_INSNS_LIMIT * (1 + REC_INSN_LIMIT) + REC_TEXT_LIMIT;

/* A thread waits for the reply, which comes after all that any thread has run so far. */
enum rec_request {
	REC_NO_REQUEST,
	REC_START,  /* numbers: its tid, its tgid, and the tid that forked it or 0 */
	REC_SPAWN,  /* the new tid, and its tgid */
	REC_LOCATE, /* an address of code, and what the host's are above the guest's. The reply is
		       the range that is mapped there, and whether that is of a file. */
	REC_UNMAP,  /* a range */
	REC_RENAME, /* the text */
};

/* What a thread was about to do, if it is never seen again. */
enum rec_intent { REC_NO_INTENT, REC_EXIT, REC_EXIT_GROUP, REC_EXEC };

struct rec_channel {
	/* The heads and tails count without wrapping at the size of their ring. */
	alignas(REC_CACHE_LINE) _Atomic uint32_t head;
	alignas(REC_CACHE_LINE) _Atomic uint32_t tail;
	_Atomic uint32_t code_head, code_tail;

	_Atomic uint32_t is_taken;
	_Atomic uint32_t request;
	_Atomic uint32_t is_waiting;
	_Atomic uint32_t wakings;
	uint64_t numbers[3];
	_Atomic uint32_t intent;
	uint32_t exit_code;

	/*
	 * Its thread holds this robust lock, so the kernel tells of any exit or kill, and of an
	 * exec by a main thread.
	 */
	pthread_mutex_t life;
};

struct rec_rings {
	alignas(REC_HOST_PAGE) uint32_t words[REC_RING_WORDS];
	uint8_t code[REC_CODE_BYTES];
	char text[PATH_MAX]; /* of a request or an intent */
};

enum rec_stop {
	REC_RUNNING,
	REC_NO_READER,
	REC_OUT_OF_CHANNELS,
	REC_OUT_OF_NUMBERS,
	REC_FOREIGN_PIDS
};

/* Only the pages that are used take memory. */
struct rec_shared {
	uint32_t protocol;
	uint32_t machine; /* as in ELF */
	uint32_t wants_accesses;
	_Atomic uint32_t stop;
	_Atomic uint32_t translations;
	_Atomic uint32_t channels_used;
	_Atomic uint32_t doorbell;
	_Atomic uint32_t reader_sleeps;
	pthread_mutex_t reader_life;

	_Atomic uint64_t memos[REC_MEMOS][2]; /* only for record/plugin/block_cache.h */
	struct rec_channel channels[REC_CHANNELS];
	struct rec_rings rings[REC_CHANNELS];
};

/* Sleep unless a word has changed from what was seen. */
static inline void
rec_wait(_Atomic uint32_t *word, uint32_t seen, long milliseconds)
{
	const struct timespec limit = { .tv_nsec = milliseconds * 1000000 };

	(void)syscall(SYS_futex, word, FUTEX_WAIT, seen, &limit);
}

static inline void
rec_wake(_Atomic uint32_t *word)
{
	(void)syscall(SYS_futex, word, FUTEX_WAKE, 1);
}

static inline void
rec_ring_doorbell(struct rec_shared *shared)
{
	shared->doorbell++;
	if (shared->reader_sleeps)
		rec_wake(&shared->doorbell);
}

/* Whether a thread has gone, by the robust mutex that it holds while it lives. The lock is then
 * free for another. */
static inline bool
rec_has_gone(pthread_mutex_t *life)
{
	const int error = pthread_mutex_trylock(life);

	if (error == EBUSY)
		return false;
	if (error == EOWNERDEAD)
		(void)pthread_mutex_consistent(life);
	(void)pthread_mutex_unlock(life);
	return true;
}
