/*
 * Form the runs of qtrace.bb as the emulator does. It keeps 1024 at a time. A start extends its
 * block's latest run among those, if that has no repeat yet or the gap equals its stride.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/emulator/bb.h"
#include "qtrace/emulator/encoder.h"

constexpr int RUNS_KEPT = 1024;
constexpr int BLOCK_SLOTS = 1 << 24;

struct open_run {
	struct qt_run run;
	uint64_t last_time;
};

struct former {
	struct qt_encoder *encoder;
	struct open_run runs[RUNS_KEPT];
	size_t count;
	size_t first_extendable; /* after a flush, the emulator forgets the run that caused it */
	struct qt_run written;   /* the last one */

	/* By block. Stale entries are told by the run that they lead to, so none are cleared. */
	uint16_t latest[BLOCK_SLOTS];
};

static ALWAYS_INLINE char *
store_run(char *at, const struct qt_run *run, const struct qt_run *previous)
{
	at = qt_store_step(at, previous->block, run->block);
	at = qt_store_varint(at, run->time - previous->time);
	at = qt_store_varint(at, run->repeats);

	char *const after_stride = qt_store_varint(at, run->stride);

	return run->repeats > 0 ? after_stride : at;
}

static void
flush(struct former *former, size_t count)
{
	struct buffer *const bytes = &former->encoder->bytes;
	char *at = buffer_reserve(bytes, count * QT_RUN_LIMIT);
	struct qt_run previous = former->written;

	for (size_t i = 0; i < count; previous = former->runs[i++].run)
		at = store_run(at, &former->runs[i].run, &previous);
	former->written = previous;
	former->first_extendable = 1;
	buffer_commit(bytes, at);
	qt_encoder_spill(former->encoder);
}

static void
add_starts(struct former *former, const struct qt_block_batch *batch)
{
	const uint32_t *const blocks = batch->blocks;
	const uint64_t *const times = batch->times;
	size_t count = former->count;

	for (size_t i = 0, end = batch->count; i < end; i++) {
		const uint32_t block = blocks[i];
		const size_t index = former->latest[block % BLOCK_SLOTS];
		struct open_run *const open = &former->runs[index];
		const uint64_t gap = times[i] - open->last_time;

		if (index < count && index >= former->first_extendable &&
			open->run.block == block &&
			(open->run.repeats == 0 ||
				(gap == open->run.stride && open->run.repeats < UINT32_MAX))) {
			open->run.repeats++;
			open->run.stride = gap;
			open->last_time = times[i];
			continue;
		}
		if (unlikely(count == RUNS_KEPT)) {
			flush(former, count);
			count = 0;
		}
		former->latest[block % BLOCK_SLOTS] = (uint16_t)count;
		former->runs[count++] = (struct open_run){ { .time = times[i], .block = block },
			times[i] };
	}
	former->count = count;
}

bool
qt_encode_starts(struct qt_encoder *encoder)
{
	struct qt_block_times *const starts = qt_block_times_open(encoder->trace);

	if (starts == nullptr)
		return false;

	struct former *const former = allocate(1, sizeof(*former));
	struct qt_block_batch batch;
	uint64_t final_time = 1;
	enum qt_read got;

	former->encoder = encoder;
	while ((got = qt_block_times_next(starts, &batch)) == QT_RECORD) {
		add_starts(former, &batch);
		final_time = batch.times[batch.count];
	}
	flush(former, former->count);
	if (got == QT_END && final_time != former->written.time) {
		former->runs[0].run = (struct qt_run){ .time = final_time };
		flush(former, 1);
	}
	qt_encoder_end(encoder, got, QT_RUNS_CLOSING_ZEROS);
	qt_block_times_close(starts);
	free(former);
	return true;
}
