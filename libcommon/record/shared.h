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
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

constexpr int REC_PROTOCOL = 2;
constexpr int REC_CHANNELS = 16384;
constexpr size_t REC_RING_WORDS = 1 << 20;
constexpr size_t REC_CODE_BYTES = 1 << 18;
constexpr int REC_MEMOS = 1 << 18;
constexpr size_t REC_INSNS_LIMIT = 512; /* of a block, as in QEMU */
constexpr size_t REC_INSN_LIMIT = 15;   /* bytes */
constexpr size_t REC_TEXT_LIMIT = 100;
constexpr size_t REC_REQUEST_TEXT = 1 << 17;
constexpr int REC_CACHE_LINE = 64;
constexpr int REC_PAGE = 4096;         /* the least of any guest */
constexpr int REC_HOST_PAGE = 1 << 16; /* the most of any host */

/*
 * A word of the ring is the number of a translation, or has one of these bits.
 *
 * An access by an instruction of the last block has the logarithm of its size and the instruction's
 * index. Two words of address follow, the low one first.
 * A cut has the low bits of the address of the instruction at which the last block was left.
 * A trap has the count of the words that follow, which hold a struct rec_call.
 */
constexpr uint32_t REC_ACCESS = UINT32_C(1) << 31;
constexpr uint32_t REC_STORE = UINT32_C(1) << 30;
constexpr uint32_t REC_TRAP = UINT32_C(1) << 29;
constexpr uint32_t REC_CUT = UINT32_C(1) << 28;
constexpr uint32_t REC_TRANSLATIONS_LIMIT = REC_CUT;
constexpr uint32_t REC_ACCESS_WORDS = 3;
constexpr int REC_SIZE_SHIFT = 16;

enum rec_trap_kind { REC_SYSCALL, REC_SIGNAL, REC_FAULT };

constexpr int32_t REC_UNKNOWN_SIGNAL = -1;

/* As struct qt_trap. */
struct rec_trap {
	uint32_t kind;
	int32_t number;
	uint32_t has_result;
	uint32_t text_length;
	int64_t result;
	uint64_t arguments[6];
};

struct rec_call {
	struct rec_trap trap;
	char text[2 * PATH_MAX]; /* the strings among its arguments, each with its NUL */
};

/* In the ring of code, this is followed by each instruction's length, their bytes, and the text. */
struct rec_translation {
	uint64_t address;
	uint32_t number;
	uint16_t insns;
	uint16_t byte_count;
	uint16_t machine;     /* as in ELF */
	uint8_t is_generated; /* its memory is of no file */
	uint8_t text_length;  /* of the last instruction's disassembly, if the mode is in doubt */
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
	REC_FIND, /* the length of the text, and a descriptor of this memory or -1. The text has the
		     strings of an exec: the file's real path, its name, and the arguments. The
		     reply is the length of another text, with the start of QEMU's command, or 0. */
};

/* What a thread was about to do, if it is never seen again. */
enum rec_intent { REC_NO_INTENT, REC_EXIT, REC_EXIT_GROUP, REC_EXEC, REC_FOLLOWED_EXEC, REC_DIE };

static inline bool
rec_is_exec(uint32_t intent)
{
	return intent == REC_EXEC || intent == REC_FOLLOWED_EXEC;
}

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
	uint32_t exit_code; /* or the signal of REC_DIE */
	_Atomic uint32_t is_in_syscall;

	/*
	 * Its thread holds this robust lock, so the kernel tells of any exit or kill, and of an
	 * exec by a main thread.
	 */
	pthread_mutex_t life;
};

struct rec_rings {
	alignas(REC_HOST_PAGE) uint32_t words[REC_RING_WORDS];
	uint8_t code[REC_CODE_BYTES];
	struct rec_call call; /* while the thread is in one */
	char text[REC_REQUEST_TEXT];
};

enum rec_stop {
	REC_RUNNING,
	REC_NO_READER,
	REC_OUT_OF_CHANNELS,
	REC_OUT_OF_NUMBERS,
	REC_FOREIGN_PIDS
};

/* What a QEMU was seen not to tell. */
enum rec_omission {
	REC_LACKS_SIGNALS = 1 << 0,
	REC_LACKS_CUTS = 1 << 1,
	REC_LACKS_ZVA = 1 << 2,
	REC_LACKS_SVE = 1 << 3,
};

/* Only the pages that are used take memory. */
struct rec_shared {
	uint32_t protocol;
	char path[64]; /* by which a process can open this memory again */
	_Atomic uint32_t omissions;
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

static inline void
rec_copy_to_ring(void *ring, size_t ring_size, size_t at, const void *from, size_t size)
{
	const size_t rest = ring_size - at % ring_size;
	const size_t first = size < rest ? size : rest;

	memcpy((char *)ring + at % ring_size, from, first);
	memcpy(ring, (const char *)from + first, size - first);
}

static inline void
rec_copy_from_ring(void *to, const void *ring, size_t ring_size, size_t at, size_t size)
{
	const size_t rest = ring_size - at % ring_size;
	const size_t first = size < rest ? size : rest;

	memcpy(mempcpy(to, (const char *)ring + at % ring_size, first), ring, size - first);
}

/* Make a robust mutex, and hold it for as long as this thread lives. */
static inline void
rec_begin_life(pthread_mutex_t *life)
{
	pthread_mutexattr_t attributes;

	(void)pthread_mutexattr_init(&attributes);
	(void)pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	(void)pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	(void)pthread_mutex_init(life, &attributes);
	(void)pthread_mutexattr_destroy(&attributes);
	(void)pthread_mutex_lock(life);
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
