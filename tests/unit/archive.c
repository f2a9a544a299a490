/* Write a random walk through the writer's interface, and read it back through source.h. */
#include <elf.h>
#include <stdio.h>

#include "check.h"
#include "qtrace/qtz/writer.h"

constexpr int BLOCKS = 300000;
constexpr size_t INSNS_LIMIT = 20 * BLOCKS;

static uint64_t times[BLOCKS + 1];
static uint32_t blocks[BLOCKS + 1];
static size_t first_insns[BLOCKS + 1];
static uint64_t insns[INSNS_LIMIT];

static const struct text path = TEXT_LITERAL("/lib/a.so");
static const struct text build_id = TEXT_LITERAL("\0\1\2\3");

/* Long straight runs, ties, long blocks, and block 1 with a great many successors. */
static void
invent_walk(void)
{
	size_t count = 0;

	times[0] = 1;
	blocks[0] = 1;
	for (size_t i = 0; i < BLOCKS; i++) {
		const uint64_t length = random_below(50000) == 0 ? 20000 : blocks[i] % 12;
		const uint64_t pace = random_below(200) == 0 ? random_below(UINT64_C(1) << 32) : 2;

		for (uint64_t step = 0; step < length && pace > 0; step++)
			insns[count++] = times[i] + step * pace;
		first_insns[i + 1] = count;
		times[i + 1] = times[i] + length * pace;
		if (blocks[i] == 1)
			blocks[i + 1] = random_below(9) == 0 ? UINT32_MAX :
							       2 + (uint32_t)random_below(900);
		else
			blocks[i + 1] = random_below(60) == 0 || blocks[i] > 999 ? 1 :
										   blocks[i] + 1;
	}
	blocks[BLOCKS] = 0;
}

static void
write_bytes(void *file, struct text bytes)
{
	CHECK(fwrite(bytes.bytes, 1, bytes.length, file) == bytes.length);
}

static void
write_walk(FILE *file)
{
	static const struct qtz_subject subject = { EM_AARCH64, QTZ_PROGRAM,
		1 << QT_STREAM_BB | 1 << QT_STREAM_INSN | 1 << QT_STREAM_PID };
	struct qtz_writer *const writer = qtz_writer_open(&subject, write_bytes, file);
	struct qt_event event = qt_blank_event(QT_MMAP, 1);

	event.start = event.end = event.file_offset = 0;
	event.texts = &path;
	event.text_count = 1;
	event.build_id = build_id;
	qtz_write_event(writer, &event);
	for (size_t i = 0, count; i < BLOCKS; i += count) {
		count = (size_t)min_u64(1 + random_below(QT_BATCH_LIMIT), BLOCKS - i);
		qtz_write_blocks(writer,
			&(struct qt_block_batch){ count, i + 1, times + i, blocks + i },
			&(struct qt_timestamp_batch){ first_insns[i + count] - first_insns[i],
				insns + first_insns[i], nullptr, nullptr });
		if (random_below(4) == 0)
			qtz_writer_flush(writer);
	}
	qtz_writer_finish(writer);
	qtz_writer_close(writer);
}

static void
check_starts(struct qt_block_times *starts)
{
	struct qt_block_batch batch;
	size_t done = 0;

	for (; qt_block_times_next(starts, &batch) == QT_RECORD; done += batch.count) {
		CHECK(batch.recnum == done + 1 && batch.count <= BLOCKS - done);
		for (size_t i = 0; i <= batch.count; i++)
			CHECK(batch.times[i] == times[done + i] &&
				batch.blocks[i] == blocks[done + i]);
	}
	CHECK(done == BLOCKS);
	qt_block_times_close(starts);
}

static void
check_insns(struct qt_timestamps *timestamps)
{
	struct qt_timestamp_batch batch;
	size_t done = 0;

	for (; qt_timestamps_next(timestamps, &batch) == QT_RECORD; done += batch.count)
		CHECK(batch.count <= INSNS_LIMIT - done &&
			memcmp(batch.times, insns + done, batch.count * sizeof(*insns)) == 0);
	CHECK(done == first_insns[BLOCKS]);
	qt_timestamps_close(timestamps);
}

static void
check_event(struct qt_events *events)
{
	struct qt_event event;

	CHECK(qt_events_next(events, &event) == QT_RECORD);
	CHECK(event.text_count == 1 && text_equal(event.texts[0], path));
	CHECK(text_equal(event.build_id, build_id));
	qt_events_close(events);
}

int
main(int argc, char **argv)
{
	FILE *const file = argc == 2 ? fopen(argv[1], "w") : nullptr;
	struct report report = {};

	CHECK(file != nullptr);
	invent_walk();
	write_walk(file);
	CHECK(fclose(file) == 0);

	struct qt_trace *const trace = qt_open(argv[1], &report);

	CHECK(trace != nullptr);
	check_starts(qt_block_times_open(trace));
	check_insns(qt_timestamps_open(trace, QT_STREAM_INSN));
	check_event(qt_events_open(trace));
	qt_close(trace);
	CHECK(report.status == STATUS_OK);
	return 0;
}
