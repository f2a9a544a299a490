/* The block starts of qtrace.bb: decoded and merged ahead of the reader, on another thread. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"
#include "qtrace/emulator/merge.h"
#include "qtrace/emulator/stream.h"

struct starts {
	struct qt_block_times sequence;
	struct qt_runs *runs;
	struct qt_merge *merge;
	struct readahead *readahead;
	uint64_t recnum;
	enum qt_read state;

	/* A list's last start only ends the one before it, so the next list begins with it. */
	bool has_carry;
	uint64_t carried_time;
	uint32_t carried_block;
};

/* A readahead_producer. */
static bool
fill_list(void *source, void *chunk)
{
	struct starts *const starts = source;
	struct qt_start_list *const list = chunk;

	list->count = starts->has_carry;
	list->times[0] = starts->carried_time;
	list->blocks[0] = starts->carried_block;
	while (list->count + QT_MERGE_STEP <= QT_BATCH_LIMIT)
		if (!qt_merge_step(starts->merge, list))
			return false;
	starts->has_carry = true;
	starts->carried_time = list->times[list->count - 1];
	starts->carried_block = list->blocks[list->count - 1];
	return true;
}

static void
close_starts(struct qt_block_times *sequence)
{
	struct starts *const starts = (struct starts *)sequence;

	readahead_close(starts->readahead);
	qt_merge_close(starts->merge);
	qt_runs_close(starts->runs);
	free(starts);
}

static enum qt_read
next_starts(struct qt_block_times *sequence, struct qt_block_batch *batch)
{
	struct starts *const starts = (struct starts *)sequence;
	const struct qt_start_list *const list = readahead_next(starts->readahead);

	*batch = (struct qt_block_batch){ .recnum = starts->recnum };
	if (list != nullptr && list->count > 1) {
		*batch = (struct qt_block_batch){ list->count - 1, starts->recnum, list->times,
			list->blocks };
		starts->recnum += batch->count;
	} else if (starts->state == QT_RECORD) {
		starts->state = qt_merge_finish(starts->merge);
	}
	return starts->state;
}

struct qt_block_times *
qt_decode_starts(struct qt_trace *trace)
{
	struct qt_runs *const runs = qt_runs_open(trace);

	if (runs == nullptr)
		return nullptr;

	struct starts *const starts = allocate(1, sizeof(*starts));

	starts->sequence = (struct qt_block_times){ .next = next_starts, .close = close_starts };
	starts->runs = runs;
	starts->merge = qt_merge_open(runs);
	starts->readahead = readahead_open(
		fill_list, starts, sizeof(struct qt_start_list), !qt_runs_may_wait(runs));
	starts->recnum = 1;
	starts->state = QT_RECORD;
	return &starts->sequence;
}
