/*
 * The one interface between a trace's storage and its readers: the code, and three sequences.
 * streams/ implements it, and trace.h, for the emulator's directories.
 *
 * An open function returns NULL after reporting why not; a close function accepts NULL. A sequence
 * reports its damage when the caller reaches it, and then keeps returning QT_DAMAGE.
 */
#pragma once

#include "qtrace/event.h"
#include "qtrace/trace.h"

enum qt_read { QT_DAMAGE = -1, QT_END = 0, QT_RECORD = 1 };

/* Make qt_code work. Returns false if that cannot be; mere damage is reported and passed. */
bool qt_code_load(struct qt_trace *) MUST_CHECK;

/* The same trace again, whose code will have checksums: table_hash of its bytes, or 0 for none. */
struct qt_trace *qt_reopen_for_checksums(const struct qt_trace *, struct report *);

/*
 * Consecutive block starts. Both arrays have one more element than count: the start that follows.
 * After the last block that is block 0 at the final time, or at NUMBER_UNKNOWN after damage.
 */
struct qt_start_batch {
	size_t count;
	uint64_t recnum; /* of the first, counting from 1 */
	const uint64_t *times;
	const uint32_t *blocks;
};

enum { QT_BATCH_LIMIT = 16384 };

struct qt_starts *qt_starts_open(struct qt_trace *);
void qt_starts_close(struct qt_starts *);

/* The arrays last until the next call. */
enum qt_read qt_starts_next(struct qt_starts *, struct qt_start_batch *) MUST_CHECK;

struct qt_events *qt_events_open(struct qt_trace *);
void qt_events_close(struct qt_events *);

/* Leaves pid to the caller. The texts last until the next call. */
enum qt_read qt_events_next(struct qt_events *, struct qt_event *) MUST_CHECK;

/* An exception as it was recorded. */
struct qt_trap {
	uint64_t time;
	uint64_t recnum; /* of the block that had started last; 0 if none had */
	uint64_t block;
	uint64_t block_time;
	uint64_t insns; /* of that block, started so far */
	uint64_t stored_pc;
	uint64_t target;
};

struct qt_traps *qt_traps_open(struct qt_trace *);
void qt_traps_close(struct qt_traps *);
enum qt_read qt_traps_next(struct qt_traps *, struct qt_trap *) MUST_CHECK;

/* The last trap read does not fit the block starts: report that as damage. */
void qt_traps_reject(struct qt_traps *);

/* Whether a trap's own account of its block agrees with the start that has its recnum. */
static inline bool
qt_trap_fits(const struct qt_trap *trap, const struct qt_start_batch *batch, size_t index)
{
	return trap->block == batch->blocks[index] && trap->block_time == batch->times[index];
}
