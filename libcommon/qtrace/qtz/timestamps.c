/* The loads and stores of an archive, and its instruction starts: each path's, then the strays. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"
#include "base/series.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/path.h"
#include "qtrace/qtz/sequences.h"

constexpr size_t CHUNK_SIZE = 8192;
constexpr size_t WALK_SIZE = 2048;

struct chunk {
	size_t count;
	uint64_t times[CHUNK_SIZE + QTZ_GROUP];
	uint8_t sizes[CHUNK_SIZE];
	uint64_t addresses[]; /* CHUNK_SIZE of them, in a chunk of accesses */
};

struct timestamps {
	struct qt_timestamps sequence;
	struct report *report;
	struct readahead *readahead;
	bool has_addresses, has_sizes;

	/* The decoding thread's. */
	struct qtz_feed feed;
	uint64_t last_time; /* that was handed out */
	struct qtz_section path_section, sizes;
	struct qtz_path path;
	uint32_t nodes[WALK_SIZE + QTZ_GROUP];
	size_t node_count, next_node;
	uint64_t time;     /* when the next node starts */
	size_t insns_done; /* of that node */
};

/* Returns false at the ending. */
static bool
begin_chunk(struct timestamps *timestamps)
{
	struct qtz_feed *const feed = &timestamps->feed;

	if (!qtz_feed_next_chunk(feed))
		return false;
	if (!timestamps->has_addresses &&
		qtz_feed_load(feed, QTZ_PATH, &timestamps->path_section)) {
		if (!qtz_path_load(&timestamps->path, &timestamps->path_section))
			return qtz_feed_reject(feed);
		timestamps->time = timestamps->path.outline.time;
	}
	if (timestamps->has_sizes)
		(void)qtz_feed_load(feed, qtz_sizes_of(feed->kind), &timestamps->sizes);
	return qtz_feed_load(feed, feed->kind, &feed->section) || feed->ending == QTZ_NOT_YET;
}

/* In whole groups, which both arrays have room for. */
static ALWAYS_INLINE void
add_time(uint64_t *times, const uint64_t *offsets, size_t count, uint64_t time)
{
	size_t done = 0;

	do {
#pragma GCC unroll 4
		for (size_t i = 0; i < QTZ_GROUP / 2; i++)
			((u64_pair *)(times + done))[i] = ((const u64_pair *)(offsets + done))[i] +
				time;
	} while ((done += QTZ_GROUP) < count);
}

/* List the instructions of the nodes that have been walked, as far as they fit. */
static bool
expand_nodes(struct timestamps *timestamps, struct chunk *chunk)
{
	const struct qtz_node *const nodes = timestamps->path.nodes;
	const uint64_t *const offsets = timestamps->path.offsets;
	const size_t node_count = timestamps->node_count;
	size_t next = timestamps->next_node;
	size_t done = timestamps->insns_done;
	size_t count = chunk->count;
	uint64_t time = timestamps->time;

	for (; next < node_count; next++, done = 0) {
		const struct qtz_node *const node = &nodes[timestamps->nodes[next]];
		const size_t taken = (size_t)min_u64(node->insns - done, CHUNK_SIZE - count);

		if (unlikely(node->cycles > QT_TIME_LIMIT - time))
			return false;
		add_time(chunk->times + count, offsets + node->first_offset + done, taken, time);
		count += taken;
		if (unlikely((done += taken) < node->insns))
			break;
		time += node->cycles;
	}
	timestamps->next_node = next;
	timestamps->insns_done = done;
	timestamps->time = time;
	chunk->count = count;
	return true;
}

static bool
path_goes_on(const struct timestamps *timestamps)
{
	return timestamps->next_node < timestamps->node_count || timestamps->path.blocks_left > 0;
}

/* The readers below return false if the chunk is malformed. */
static bool
fill_from_path(struct timestamps *timestamps, struct chunk *chunk)
{
	while (chunk->count < CHUNK_SIZE && path_goes_on(timestamps)) {
		if (timestamps->next_node == timestamps->node_count) {
			timestamps->next_node = 0;
			timestamps->node_count = qtz_path_walk(
				&timestamps->path, timestamps->nodes, WALK_SIZE);
		}
		if (timestamps->node_count == 0 || !expand_nodes(timestamps, chunk))
			return false;
	}
	return true;
}

static bool
fill_from_table(struct timestamps *timestamps, struct chunk *chunk)
{
	struct qtz_section *const section = &timestamps->feed.section;

	chunk->count = qtz_section_numbers(section, 0, chunk->times, CHUNK_SIZE);
	if (timestamps->has_sizes && chunk->count > 0) {
		const struct text sizes = qtz_take_bytes(timestamps->sizes.columns, chunk->count);

		if (sizes.length != chunk->count)
			return false;
		memcpy(chunk->sizes, sizes.bytes, sizes.length);
	}
	return !timestamps->has_addresses ||
		qtz_section_numbers(section, 1, chunk->addresses, chunk->count) == chunk->count;
}

/* A readahead_producer. */
static bool
fill_chunk(void *source, void *destination)
{
	struct timestamps *const timestamps = source;
	struct chunk *const chunk = destination;

	for (chunk->count = 0; chunk->count == 0;) {
		const bool is_in_path = path_goes_on(timestamps);

		if (!(is_in_path ? fill_from_path : fill_from_table)(timestamps, chunk) ||
			(chunk->count > 0 && chunk->times[0] < timestamps->last_time)) {
			chunk->count = 0;
			return qtz_feed_reject(&timestamps->feed);
		}
		if (chunk->count == 0 && !is_in_path && !begin_chunk(timestamps))
			return false;
	}
	timestamps->last_time = chunk->times[chunk->count - 1];
	return true;
}

static enum qt_read
next_timestamps(struct qt_timestamps *sequence, struct qt_timestamp_batch *batch)
{
	struct timestamps *const timestamps = (struct timestamps *)sequence;
	const struct chunk *const chunk = readahead_next(timestamps->readahead);

	if (chunk == nullptr || chunk->count == 0) {
		*batch = (struct qt_timestamp_batch){};
		return qtz_feed_finish(&timestamps->feed, timestamps->report);
	}
	*batch = (struct qt_timestamp_batch){ chunk->count, chunk->times,
		timestamps->has_addresses ? chunk->addresses : nullptr,
		timestamps->has_sizes ? chunk->sizes : nullptr };
	return QT_RECORD;
}

static void
close_timestamps(struct qt_timestamps *sequence)
{
	struct timestamps *const timestamps = (struct timestamps *)sequence;

	readahead_close(timestamps->readahead);
	qtz_path_free(&timestamps->path);
	qtz_section_free(&timestamps->path_section);
	qtz_section_free(&timestamps->sizes);
	qtz_feed_close(&timestamps->feed);
	free(timestamps);
}

struct qt_timestamps *
qtz_timestamps_open(struct qt_trace *trace, enum qt_stream stream)
{
	struct timestamps *const timestamps = allocate(1, sizeof(*timestamps));

	timestamps->sequence = (struct qt_timestamps){ .next = next_timestamps,
		.close = close_timestamps };
	timestamps->report = trace->report;
	timestamps->has_addresses = stream != QT_STREAM_INSN;
	timestamps->has_sizes = timestamps->has_addresses &&
		qtz_file_of(trace)->subject.streams >> qtz_sizes_of(qtz_kind_of(stream)) & 1;
	timestamps->readahead = readahead_open(fill_chunk, timestamps,
		sizeof(struct chunk) +
			(timestamps->has_addresses ? CHUNK_SIZE * sizeof(uint64_t) : 0),
		true);
	qtz_feed_open(&timestamps->feed, qtz_file_of(trace), qtz_kind_of(stream));
	return &timestamps->sequence;
}
