#include "record/timeline.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "record/numbering.h"

enum { LOADS, STORES, SIDES };

/* The words come from another core's cache. Asking early saves a sixth of the time on them. */
constexpr int WORDS_AHEAD = 512;

struct accesses {
	size_t count;
	uint64_t times[QT_BATCH_LIMIT];
	uint64_t addresses[QT_BATCH_LIMIT];
};

struct rec_timeline {
	struct qtz_writer *writer;
	struct rec_numbering numbering;
	uint64_t start_microseconds;
	bool has_accesses;
	uint32_t tid;
	uint64_t now;

	/* A batch is written with the start that follows it, which then begins the next. */
	uint64_t recnum;
	size_t count;
	uint64_t times[QT_BATCH_LIMIT + 1];
	uint32_t blocks[QT_BATCH_LIMIT + 1];

	uint64_t last_access_time;
	struct accesses sides[SIDES];
};

struct rec_timeline *
rec_timeline_open(uint32_t elf_machine, bool has_accesses, qtz_sink *sink, void *context)
{
	struct rec_timeline *const timeline = allocate(1, sizeof(*timeline));
	const uint32_t streams = 1 << QT_STREAM_STATIC | 1 << QT_STREAM_BB | 1 << QT_STREAM_INSN |
		1 << QT_STREAM_EXC | 1 << QT_STREAM_PID |
		(has_accesses ? 1U << QT_STREAM_LOAD | 1U << QT_STREAM_STORE : 0);

	timeline->writer = qtz_writer_open(
		&(struct qtz_subject){ elf_machine, QTZ_PROGRAM, streams }, sink, context);
	timeline->start_microseconds = clock_microseconds(CLOCK_REALTIME);
	timeline->has_accesses = has_accesses;
	timeline->recnum = 1;
	rec_numbering_init(&timeline->numbering, elf_machine, timeline->writer);
	return timeline;
}

static void
write_accesses(struct rec_timeline *timeline, size_t side)
{
	struct accesses *const accesses = &timeline->sides[side];

	if (accesses->count > 0)
		qtz_write_timestamps(timeline->writer,
			side == LOADS ? QT_STREAM_LOAD : QT_STREAM_STORE,
			&(struct qt_timestamp_batch){
				accesses->count, accesses->times, accesses->addresses });
	accesses->count = 0;
}

/* Write all blocks but the last. */
static void
write_blocks(struct rec_timeline *timeline)
{
	const size_t count = timeline->count - 1;

	write_accesses(timeline, LOADS);
	write_accesses(timeline, STORES);
	qtz_write_blocks(timeline->writer,
		&(struct qt_block_batch){
			count, timeline->recnum, timeline->times, timeline->blocks },
		nullptr);
	timeline->recnum += count;
	timeline->times[0] = timeline->times[count];
	timeline->blocks[0] = timeline->blocks[count];
	timeline->count = 1;
}

void
rec_timeline_close(struct rec_timeline *timeline)
{
	const struct qt_header facts = {
		.version = NUMBER_NONE,
		.start_microseconds = timeline->start_microseconds,
		.elapsed_microseconds = max_u64(clock_microseconds(CLOCK_REALTIME),
						timeline->start_microseconds) -
			timeline->start_microseconds,
		.local_date = NUMBER_NONE,
		.local_time = NUMBER_NONE,
		.static_size = NUMBER_NONE,
	};

	qtz_write_facts(timeline->writer, &facts);
	if (timeline->count > 0) {
		timeline->times[timeline->count] = timeline->now;
		timeline->blocks[timeline->count++] = 0;
		write_blocks(timeline);
	}
	qtz_writer_finish(timeline->writer);
	qtz_writer_close(timeline->writer);
	rec_numbering_free(&timeline->numbering);
	free(timeline);
}

bool
rec_timeline_translate(struct rec_timeline *timeline, const struct rec_translation *translation)
{
	return rec_numbering_add(&timeline->numbering, translation);
}

void
rec_timeline_event(struct rec_timeline *timeline, struct qt_event event)
{
	event.time = timeline->now;
	qtz_write_event(timeline->writer, &event);
}

void
rec_timeline_switch_to(struct rec_timeline *timeline, uint32_t tid)
{
	struct qt_event event = qt_blank_event(QT_SWITCH, 0);

	if (timeline->tid == tid)
		return;
	event.arg = timeline->tid = tid;
	rec_timeline_event(timeline, event);
}

/* Add the blocks that some words begin with, as far as the batch has room. Returns how many. */
static size_t
add_blocks(struct rec_timeline *timeline, const uint32_t words[], size_t count)
{
	const struct rec_block *const known = timeline->numbering.by_translation;
	const size_t known_count = timeline->numbering.count;
	uint64_t *const times = timeline->times + timeline->count;
	uint32_t *const blocks = timeline->blocks + timeline->count;
	uint64_t now = timeline->now;
	size_t done = 0;

	count = (size_t)min_u64(count, QT_BATCH_LIMIT + 1 - timeline->count);
#pragma GCC unroll 4
	for (; done < count; done++) {
		const uint32_t word = words[done];

		__builtin_prefetch(words + done + WORDS_AHEAD);
		if (unlikely(word >= known_count))
			break;

		const struct rec_block block = known[word];

		if (unlikely(block.insns == 0))
			break;
		times[done] = now;
		blocks[done] = block.number;
		now += block.insns;
	}
	timeline->now = now;
	timeline->count += done;
	if (timeline->count > QT_BATCH_LIMIT)
		write_blocks(timeline);
	return done;
}

/* An access is stamped with the end of its instruction. QEMU's own, as for a signal, fit none. */
static void
add_access(struct rec_timeline *timeline, uint32_t word, uint64_t address)
{
	const size_t side = word & REC_STORE ? STORES : LOADS;
	struct accesses *const accesses = &timeline->sides[side];
	const uint64_t time = timeline->times[timeline->count - 1] + word % REC_STORE + 1;

	if (time > timeline->now || time < timeline->last_access_time)
		return;
	accesses->times[accesses->count] = timeline->last_access_time = time;
	accesses->addresses[accesses->count] = address;
	if (++accesses->count == QT_BATCH_LIMIT)
		write_accesses(timeline, side);
}

static uint32_t
last_block_start(const uint32_t ring[], uint32_t tail, uint32_t head)
{
	uint32_t last = tail;

	for (uint32_t done = 0; done < head - tail;) {
		const bool is_access = ring[(tail + done) % REC_RING_WORDS] & REC_ACCESS;

		last = is_access ? last : tail + done;
		done += is_access ? REC_ACCESS_WORDS : 1;
	}
	return last;
}

bool
rec_timeline_run(struct rec_timeline *timeline, uint32_t tid, const uint32_t ring[REC_RING_WORDS],
	uint32_t *tail, uint32_t head, bool is_running)
{
	uint32_t at = *tail;

	if (head - at > REC_RING_WORDS)
		return false;
	if (timeline->has_accesses && is_running)
		head = last_block_start(ring, at, head);
	if (at != head)
		rec_timeline_switch_to(timeline, tid);
	while (at != head) {
		const uint32_t index = at % REC_RING_WORDS;
		const uint32_t word = ring[index];
		size_t done = REC_ACCESS_WORDS;

		if (!(word & REC_ACCESS))
			done = add_blocks(timeline, ring + index,
				(size_t)min_u64(head - at, REC_RING_WORDS - index));
		else if (timeline->has_accesses && timeline->count > 0 && head - at >= done)
			add_access(timeline, word,
				ring[(at + 1) % REC_RING_WORDS] |
					(uint64_t)ring[(at + 2) % REC_RING_WORDS] << 32);
		else
			done = 0;
		if (done == 0)
			return false;
		at += (uint32_t)done;
	}
	*tail = at;
	return true;
}
