/*
 * What the readers get from a trace's storage: the header, the code, and sequences of records.
 * storage.h is the other side of this interface.
 *
 * An open function returns NULL after reporting why not; a close function accepts NULL. A sequence
 * reports its damage when the caller reaches it, and then keeps returning QT_DAMAGE.
 */
#pragma once

#include "qtrace/model/event.h"
#include "qtrace/trace.h"

/* No time, and so no sum of two, reaches the marks of base/number.h. */
constexpr uint64_t QT_TIME_LIMIT = UINT64_C(1) << 62;

enum qt_read { QT_DAMAGE = -1, QT_END = 0, QT_RECORD = 1 };

/* What has been read of a stream so far. */
struct qt_read_state {
	uint64_t records;
	uint64_t last_time; /* of those, if there are any */
	bool is_damaged;    /* or contradicts another stream */
};

const struct qt_read_state *qt_read_state(const struct qt_trace *, enum qt_stream);

/*
 * Report, once, that a stream is wrong in a way that its decoder cannot see. The time may be none.
 */
void qt_reject(struct qt_trace *, enum qt_stream, uint64_t time, const char *problem);

/* Report that the trace is of no use for a job. Returns NULL. */
void *qt_refuse(const struct qt_trace *, const char *reason);

/* The report that was given to qt_open. */
struct report *qt_report(const struct qt_trace *);

/* The same trace again, with its own report. Close it first. Returns NULL after reporting why. */
struct qt_trace *qt_reopen(const struct qt_trace *, struct report *);

/* Make qt_code work. Returns false if that cannot be; mere damage is reported and passed. */
[[nodiscard]] bool qt_code_load(struct qt_trace *);

/* How many blocks have been loaded, counting the empty block 0. */
size_t qt_code_count(const struct qt_trace *);

/* The emulator leaves these out of the header, and post_trace fills them in. */
struct qt_totals {
	uint64_t pids; /* that ran a block */
	uint64_t first_unused_pid;
	uint64_t static_blocks; /* counting block 0 */
	uint64_t static_insns;
	uint64_t blocks; /* executed, counting the end marker */
	uint64_t insns;
};

/* A number that the header does not give is NUMBER_NONE. */
struct qt_header {
	uint64_t version;
	uint64_t start_microseconds; /* since 1970 */
	uint64_t elapsed_microseconds;
	uint64_t local_date, local_time; /* of the start, in binary-coded decimal */
	uint64_t static_size;            /* the bytes of qtrace.static that hold whole blocks */
	bool has_totals;
	struct qt_totals totals;
};

/* After qt_code_load. */
const struct qt_header *qt_header(const struct qt_trace *);

/*
 * Consecutive block starts. Both arrays have one more element than count: the start that follows.
 * After the last block that is block 0 at the final time, or at NUMBER_UNKNOWN after damage.
 */
struct qt_block_batch {
	size_t count;
	uint64_t recnum; /* of the first, counting from 1 */
	const uint64_t *times;
	const uint32_t *blocks;
};

constexpr size_t QT_BATCH_LIMIT = 16384;

/* The last time that a batch knows of. */
static inline uint64_t
qt_batch_end(const struct qt_block_batch *batch)
{
	return batch->times[batch->count - (batch->times[batch->count] == NUMBER_UNKNOWN)];
}

struct qt_block_times *qt_block_times_open(struct qt_trace *);
void qt_block_times_close(struct qt_block_times *);

/* The arrays last until the next call. */
[[nodiscard]] enum qt_read qt_block_times_next(struct qt_block_times *, struct qt_block_batch *);

/* Consecutive instruction starts, loads or stores, never none. */
struct qt_timestamp_batch {
	size_t count;
	const uint64_t *times;
	const uint64_t *addresses; /* that were accessed; NULL for instructions */
	const uint8_t *sizes;      /* of the accesses, in bytes; NULL if they were not recorded */
};

/* The stream is QT_STREAM_INSN, QT_STREAM_LOAD or QT_STREAM_STORE. */
struct qt_timestamps *qt_timestamps_open(struct qt_trace *, enum qt_stream);
void qt_timestamps_close(struct qt_timestamps *);

/* Before the first read: those that come before this time may be left out. */
void qt_timestamps_begin_at(struct qt_timestamps *, uint64_t time);

/*
 * The arrays last until the next call. Instruction starts have no closing mark, so QT_END does not
 * show that they are whole.
 */
[[nodiscard]] enum qt_read qt_timestamps_next(struct qt_timestamps *, struct qt_timestamp_batch *);

struct qt_events *qt_events_open(struct qt_trace *);
void qt_events_close(struct qt_events *);

/*
 * Leaves pid to the caller. The texts last until the next call. With QT_DAMAGE, the event's time is
 * the one from which others may be missing.
 */
[[nodiscard]] enum qt_read qt_events_next(struct qt_events *, struct qt_event *);

/* An exception as it was recorded. */
struct qt_raw_exception {
	uint64_t time;
	uint64_t recnum; /* of the block that had started last; 0 if none had */
	uint64_t block;
	uint64_t block_time;
	uint64_t insns; /* of that block, started so far */
	uint64_t stored_pc;
	uint64_t target;
};

struct qt_raw_exceptions *qt_raw_exceptions_open(struct qt_trace *);
void qt_raw_exceptions_close(struct qt_raw_exceptions *);
[[nodiscard]] enum qt_read qt_raw_exceptions_next(
	struct qt_raw_exceptions *, struct qt_raw_exception *);

/* The last exception read does not fit the block starts: report that as damage. */
void qt_raw_exceptions_reject(struct qt_raw_exceptions *);

/* Whether an exception's own account of its block agrees with the start that has its recnum. */
static inline bool
qt_raw_exception_fits(
	const struct qt_raw_exception *raw, const struct qt_block_batch *batch, size_t index)
{
	return index < batch->count && raw->block == batch->blocks[index] &&
		raw->block_time == batch->times[index];
}

enum qt_call_kind { QT_CALL_ENTER, QT_CALL_EXIT, QT_CALL_UNWIND };

/* A Dalvik method's entry or exit as it was recorded. */
struct qt_call {
	uint64_t time;
	uint64_t pid;
	uint64_t address; /* of its bytecode; if it is native, of some native function */
	enum qt_call_kind kind;
	bool is_native;
};

struct qt_calls *qt_calls_open(struct qt_trace *);
void qt_calls_close(struct qt_calls *);
[[nodiscard]] enum qt_read qt_calls_next(struct qt_calls *, struct qt_call *);

/* The names of Dalvik methods. Bad lines are reported and passed. */
struct qt_dexlist *qt_dexlist_open(struct qt_trace *);
void qt_dexlist_close(struct qt_dexlist *);

/* The method at an offset into a mapped file; NULL bytes if none is listed. */
struct text qt_dexlist_find(struct qt_dexlist *, struct text mapped_path, uint64_t file_offset);
