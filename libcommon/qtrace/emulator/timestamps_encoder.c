/* Write qtrace.insn, qtrace.load and qtrace.store. */
#include "qtrace/emulator/encoder.h"

constexpr int SLICE = 1024;

/* Instructions that each came the same delay after the one before. */
struct run {
	uint64_t delay;
	uint64_t length;
};

static ALWAYS_INLINE char *
store_run(char *at, struct run run)
{
	if (likely((run.delay | (run.length - 1)) < 0x80)) {
		at[0] = (char)run.delay;
		at[1] = (char)(run.length - 1);
		return at + 2;
	}
	return qt_store_varint(qt_store_varint(at, run.delay), run.length - 1);
}

/* Carry the open run on through at most SLICE times, of which the one before has been added. */
static struct run
add_times(struct qt_encoder *encoder, struct run open, const uint64_t times[], size_t count)
{
	uint64_t delays[SLICE + 1];
	uint32_t firsts[SLICE + 1];
	uint64_t delay = open.delay;
	size_t runs = 0;

	/* Most runs are a few instructions long, so finding their ends must take no branch. */
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		const uint64_t next_delay = times[i] - (times - 1)[i];

		delays[runs] = next_delay;
		firsts[runs] = (uint32_t)i;
		runs += next_delay != delay;
		delay = next_delay;
	}
	firsts[runs] = (uint32_t)count;

	char *at = buffer_reserve(&encoder->bytes, runs * 2 * QT_VARINT_LIMIT);

	open.length += firsts[0];
	for (size_t i = 0; i < runs; i++) {
		at = store_run(at, open);
		open = (struct run){ delays[i], firsts[i + 1] - firsts[i] };
	}
	buffer_commit(&encoder->bytes, at);
	return open;
}

bool
qt_encode_insns(struct qt_encoder *encoder)
{
	struct qt_timestamps *const timestamps = qt_timestamps_open(
		encoder->trace, encoder->stream);
	struct qt_timestamp_batch batch;
	struct run open = {};
	uint64_t time = 0;

	if (timestamps == nullptr)
		return false;
	while (qt_timestamps_next(timestamps, &batch) == QT_RECORD) {
		const uint64_t seam[] = { time, batch.times[0] };

		if (open.length == 0)
			open.delay = batch.times[0];
		open = add_times(encoder, open, seam + 1, 1);
		for (size_t i = 1; i < batch.count; i += SLICE)
			open = add_times(encoder, open, batch.times + i,
				(size_t)min_u64(SLICE, batch.count - i));
		time = batch.times[batch.count - 1];
		qt_encoder_spill(encoder);
	}
	if (open.length > 0)
		buffer_commit(&encoder->bytes,
			store_run(buffer_reserve(&encoder->bytes, 2 * QT_VARINT_LIMIT), open));
	qt_timestamps_close(timestamps);
	return true;
}

bool
qt_encode_accesses(struct qt_encoder *encoder)
{
	struct qt_timestamps *const timestamps = qt_timestamps_open(
		encoder->trace, encoder->stream);
	struct qt_timestamp_batch batch;
	uint64_t address = 0;
	uint64_t time = 0;
	enum qt_read got;

	if (timestamps == nullptr)
		return false;
	while ((got = qt_timestamps_next(timestamps, &batch)) == QT_RECORD) {
		for (size_t i = 0; i < batch.count; i++) {
			qt_put_step(encoder, address, batch.addresses[i]);
			qt_put_number(encoder, batch.times[i] - time);
			address = batch.addresses[i];
			time = batch.times[i];
		}
		qt_encoder_spill(encoder);
	}
	qt_encoder_end(encoder, got, QT_ACCESS_CLOSING_ZEROS);
	qt_timestamps_close(timestamps);
	return true;
}
