/* The loads and stores of an archive, and its instruction starts: each path's, then the strays. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/readahead.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/path.h"
#include "qtrace/qtz/sequences.h"

constexpr size_t PARCEL_SIZE = 8192;
constexpr size_t WALK_SIZE = 2048;

struct parcel {
	size_t count;
	uint64_t times[PARCEL_SIZE + QTZ_GROUP];
	uint64_t addresses[]; /* PARCEL_SIZE of them, in a parcel of accesses */
};

struct stamps {
	struct qt_stamps sequence;
	struct report *report;
	struct relay *relay;
	bool has_addresses;

	/* The decoding thread's. */
	struct qtz_feed feed;
	uint64_t last_time; /* that was handed out */
	struct qtz_section path_section;
	struct qtz_path path;
	uint32_t nodes[WALK_SIZE + QTZ_GROUP];
	size_t node_count, next_node;
	uint64_t time;     /* when the next node starts */
	size_t insns_done; /* of that node */
};

/* Returns false at the ending. */
static bool
begin_chunk(struct stamps *stamps)
{
	struct qtz_feed *const feed = &stamps->feed;

	if (!qtz_feed_next_chunk(feed))
		return false;
	if (!stamps->has_addresses && qtz_feed_load(feed, QTZ_PATH, &stamps->path_section)) {
		if (!qtz_path_load(&stamps->path, &stamps->path_section))
			return qtz_feed_reject(feed);
		stamps->time = stamps->path.outline.time;
	}
	return qtz_feed_load(feed, feed->kind, &feed->section) || feed->ending == QTZ_NOT_YET;
}

/* In whole groups, which both arrays have room for. */
static ALWAYS_INLINE void
add_time(uint64_t *times, const uint64_t *offsets, size_t count, uint64_t time)
{
	typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
	size_t done = 0;

	do {
#pragma GCC unroll 4
		for (size_t i = 0; i < QTZ_GROUP / 2; i++)
			((pair *)(times + done))[i] = ((const pair *)(offsets + done))[i] + time;
	} while ((done += QTZ_GROUP) < count);
}

/* List the instructions of the nodes that have been walked, as far as they fit. */
static bool
expand_nodes(struct stamps *stamps, struct parcel *parcel)
{
	const struct qtz_node *const nodes = stamps->path.nodes;
	const uint64_t *const offsets = stamps->path.offsets;
	const size_t node_count = stamps->node_count;
	size_t next = stamps->next_node;
	size_t done = stamps->insns_done;
	size_t count = parcel->count;
	uint64_t time = stamps->time;

	for (; next < node_count; next++, done = 0) {
		const struct qtz_node *const node = &nodes[stamps->nodes[next]];
		const size_t taken = (size_t)min_u64(node->insns - done, PARCEL_SIZE - count);

		if (unlikely(node->cycles > QT_TIME_LIMIT - time))
			return false;
		add_time(parcel->times + count, offsets + node->first_offset + done, taken, time);
		count += taken;
		if (unlikely((done += taken) < node->insns))
			break;
		time += node->cycles;
	}
	stamps->next_node = next;
	stamps->insns_done = done;
	stamps->time = time;
	parcel->count = count;
	return true;
}

static bool
path_goes_on(const struct stamps *stamps)
{
	return stamps->next_node < stamps->node_count || stamps->path.blocks_left > 0;
}

/* These two return false if the chunk is malformed. */
static bool
fill_from_path(struct stamps *stamps, struct parcel *parcel)
{
	while (parcel->count < PARCEL_SIZE && path_goes_on(stamps)) {
		if (stamps->next_node == stamps->node_count) {
			stamps->next_node = 0;
			stamps->node_count = qtz_path_walk(&stamps->path, stamps->nodes, WALK_SIZE);
		}
		if (stamps->node_count == 0 || !expand_nodes(stamps, parcel))
			return false;
	}
	return true;
}

static bool
fill_from_table(struct stamps *stamps, struct parcel *parcel)
{
	struct qtz_section *const section = &stamps->feed.section;

	parcel->count = qtz_section_numbers(section, 0, parcel->times, PARCEL_SIZE);
	return !stamps->has_addresses ||
		qtz_section_numbers(section, 1, parcel->addresses, parcel->count) == parcel->count;
}

/* A relay_producer. */
static bool
fill_parcel(void *source, void *destination)
{
	struct stamps *const stamps = source;
	struct parcel *const parcel = destination;

	for (parcel->count = 0; parcel->count == 0;) {
		const bool is_in_path = path_goes_on(stamps);

		if (!(is_in_path ? fill_from_path : fill_from_table)(stamps, parcel) ||
			(parcel->count > 0 && parcel->times[0] < stamps->last_time)) {
			parcel->count = 0;
			return qtz_feed_reject(&stamps->feed);
		}
		if (parcel->count == 0 && !is_in_path && !begin_chunk(stamps))
			return false;
	}
	stamps->last_time = parcel->times[parcel->count - 1];
	return true;
}

static enum qt_read
next_stamps(struct qt_stamps *sequence, struct qt_stamp_batch *batch)
{
	struct stamps *const stamps = (struct stamps *)sequence;
	const struct parcel *const parcel = relay_next(stamps->relay);

	if (parcel == nullptr || parcel->count == 0) {
		*batch = (struct qt_stamp_batch){};
		return qtz_feed_finish(&stamps->feed, stamps->report);
	}
	*batch = (struct qt_stamp_batch){ parcel->count, parcel->times,
		stamps->has_addresses ? parcel->addresses : nullptr };
	return QT_RECORD;
}

static void
close_stamps(struct qt_stamps *sequence)
{
	struct stamps *const stamps = (struct stamps *)sequence;

	relay_close(stamps->relay);
	qtz_path_free(&stamps->path);
	qtz_section_free(&stamps->path_section);
	qtz_feed_close(&stamps->feed);
	free(stamps);
}

struct qt_stamps *
qtz_stamps_open(struct qt_trace *trace, enum qt_stream stream)
{
	struct stamps *const stamps = allocate(1, sizeof(*stamps));

	stamps->sequence = (struct qt_stamps){ .next = next_stamps, .close = close_stamps };
	stamps->report = trace->report;
	stamps->has_addresses = stream != QT_STREAM_INSN;
	stamps->relay = relay_open(fill_parcel, stamps,
		sizeof(struct parcel) +
			(stamps->has_addresses ? PARCEL_SIZE * sizeof(uint64_t) : 0),
		true);
	qtz_feed_open(&stamps->feed, qtz_file_of(trace), qtz_kind_of(stream));
	return &stamps->sequence;
}
