/* The block starts of an archive: its paths, walked. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/path.h"
#include "qtrace/qtz/sequences.h"

/* A batch of this many stays in the cache on its way to the reader. */
constexpr size_t BATCH_SIZE = QT_BATCH_LIMIT / 2;

struct chunk {
	size_t count;
	uint64_t recnum;
	uint64_t times[BATCH_SIZE + 1];
	uint32_t blocks[BATCH_SIZE + 1];
};

struct starts {
	struct qt_block_times sequence;
	struct report *report;
	struct readahead *readahead;
	uint64_t next_recnum;

	/* The decoding thread's. */
	struct qtz_feed feed;
	struct qtz_path path;
	uint64_t time, recnum; /* of nodes[0]; the recnum is 0 before the first path */
	size_t carried;        /* 1 if nodes[0] has been walked, to end the last batch */
	uint32_t nodes[BATCH_SIZE + 1 + QTZ_GROUP];
};

/* Each path must go on where the one before it stopped. Returns false at the ending. */
static bool
begin_path(struct starts *starts)
{
	struct qtz_feed *const feed = &starts->feed;
	const struct qtz_outline *const outline = &starts->path.outline;
	const bool may_go_on = outline->next_block != 0 && !outline->is_broken_off;

	do {
		if (!qtz_feed_next_chunk(feed))
			return false;
	} while (!qtz_feed_load(feed, QTZ_PATH, &feed->section));
	if (!qtz_path_load(&starts->path, &feed->section) ||
		(starts->recnum != 0 &&
			(!may_go_on || outline->recnum != starts->recnum ||
				outline->time != starts->time)))
		return qtz_feed_reject(feed);
	starts->time = outline->time;
	starts->recnum = outline->recnum;
	return true;
}

/* Returns false if the time passes its limit. No one step can leap from below 2^63 past 2^64. */
static bool
lay_out(struct starts *starts, size_t count, struct chunk *chunk)
{
	const struct qtz_node *const nodes = starts->path.nodes;
	uint64_t time = starts->time;
	uint64_t bits_seen = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		const struct qtz_node *const node = &nodes[starts->nodes[i]];

		chunk->times[i] = time;
		chunk->blocks[i] = node->block;
		bits_seen |= time += node->cycles;
	}
	chunk->times[count] = starts->time = time;
	return bits_seen >> 63 == 0 && time <= QT_TIME_LIMIT;
}

/* A readahead_producer. */
static bool
fill_chunk(void *source, void *destination)
{
	struct starts *const starts = source;
	struct chunk *const chunk = destination;
	struct qtz_path *const path = &starts->path;

	chunk->count = 0;
	if (path->blocks_left == 0 && !begin_path(starts))
		return false;

	const size_t walked = qtz_path_walk(
		path, starts->nodes + starts->carried, BATCH_SIZE - starts->carried);
	const bool is_last = path->blocks_left == 0;
	const size_t count = starts->carried + walked - !is_last;

	if (walked == 0 || !lay_out(starts, count, chunk))
		return qtz_feed_reject(&starts->feed);
	chunk->count = count;
	chunk->recnum = starts->recnum;
	starts->recnum += count;
	starts->carried = !is_last;
	if (!is_last) {
		starts->nodes[0] = starts->nodes[count];
		chunk->blocks[count] = path->nodes[starts->nodes[0]].block;
		return true;
	}
	chunk->blocks[count] = (uint32_t)path->outline.next_block;
	if (path->outline.is_broken_off)
		chunk->times[count] = NUMBER_UNKNOWN;
	return true;
}

static enum qt_read
next_starts(struct qt_block_times *sequence, struct qt_block_batch *batch)
{
	struct starts *const starts = (struct starts *)sequence;
	const struct chunk *const chunk = readahead_next(starts->readahead);

	if (chunk == nullptr || chunk->count == 0) {
		*batch = (struct qt_block_batch){ .recnum = starts->next_recnum };
		return qtz_feed_finish(&starts->feed, starts->report);
	}
	*batch = (struct qt_block_batch){ chunk->count, chunk->recnum, chunk->times,
		chunk->blocks };
	starts->next_recnum = chunk->recnum + chunk->count;
	return QT_RECORD;
}

static void
close_starts(struct qt_block_times *sequence)
{
	struct starts *const starts = (struct starts *)sequence;

	readahead_close(starts->readahead);
	qtz_path_free(&starts->path);
	qtz_feed_close(&starts->feed);
	free(starts);
}

struct qt_block_times *
qtz_block_times_open(struct qt_trace *trace)
{
	struct starts *const starts = allocate(1, sizeof(*starts));

	starts->sequence = (struct qt_block_times){ .next = next_starts, .close = close_starts };
	starts->report = trace->report;
	starts->readahead = readahead_open(fill_chunk, starts, sizeof(struct chunk), true);
	starts->next_recnum = 1;
	qtz_feed_open(&starts->feed, qtz_file_of(trace), QTZ_PATH);
	return &starts->sequence;
}
