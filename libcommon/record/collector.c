#include "record/collector.h"

#include <stdlib.h>

#include "base/memory.h"
#include "record/channels.h"
#include "record/mappings.h"
#include "record/thread_table.h"

/* A channel as it stood at the start of a round. */
struct seat {
	uint32_t tid; /* 0 until its thread is admitted */
	enum rec_request request;
	bool has_gone;
	uint32_t head;
	uint32_t tail, code_tail;
};

struct rec_collector {
	struct rec_shared *shared;
	struct rec_timeline *timeline;
	struct report *report;
	struct rec_thread_table thread_table;
	struct rec_mappings mappings;
	bool is_damaged;
	struct seat seats[REC_CHANNELS];
};

struct rec_collector *
rec_collector_open(struct rec_shared *shared, struct rec_timeline *timeline,
	struct rec_program *program, struct report *report)
{
	struct rec_collector *const collector = allocate(1, sizeof(*collector));

	collector->shared = shared;
	collector->timeline = timeline;
	collector->mappings = (struct rec_mappings){ .timeline = timeline,
		.program_path = program->path };
	collector->report = report;
	rec_thread_table_init(&collector->thread_table, timeline, program);
	return collector;
}

static const char *
reason_to_stop(const struct rec_collector *collector)
{
	if (collector->is_damaged)
		return "the program wrote over the recorder's memory, or ran over 2 GiB of code";
	if (collector->shared->stop == REC_OUT_OF_CHANNELS)
		return "the program had more than 1024 threads at once";
	if (collector->shared->stop == REC_OUT_OF_NUMBERS)
		return "QEMU translated more than 2^28 blocks";
	if (collector->shared->stop == REC_FOREIGN_PIDS)
		return "the program started a child in another PID namespace";
	return collector->thread_table.count > 0 ? "recording was stopped while it still ran" :
						   nullptr;
}

void
rec_collector_close(struct rec_collector *collector, bool is_written)
{
	const char *const reason = reason_to_stop(collector);

	collector->shared->stop = REC_NO_READER;
	for (size_t i = 0; i < min_u64(collector->shared->channels_used, REC_CHANNELS); i++)
		rec_wake(&collector->shared->channels[i].wakings);
	if (reason != nullptr && is_written)
		report_add(collector->report, STATUS_OK, "not traced: the rest of the run; %s",
			reason);
	rec_thread_table_free(&collector->thread_table, collector->report);
	free(collector);
}

/* In an exec, any thread takes the main one's id, so the kernel misses the lock of another. */
static bool
has_gone(const struct seat *seat, struct rec_channel *channel)
{
	if (seat->tid == 0)
		return seat->request == REC_START && rec_has_gone(&channel->life);
	return rec_has_gone(&channel->life) ||
		(channel->intent == REC_EXEC && rec_is_dead(seat->tid));
}

static void
copy_from_ring(void *to, const uint8_t *ring, uint32_t tail, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)to)[i] = ring[(tail + i) % REC_CODE_BYTES];
}

static bool
take_code(struct rec_collector *collector, size_t index)
{
	struct rec_channel *const channel = &collector->shared->channels[index];
	const uint8_t *const ring = collector->shared->rings[index].code;
	uint32_t *const tail = &collector->seats[index].code_tail;
	struct rec_translation record[REC_TRANSLATION_LIMIT / sizeof(struct rec_translation) + 1];

	for (const uint32_t head = channel->code_head; *tail != head; *tail += record->size) {
		copy_from_ring(record, ring, *tail, sizeof(*record));
		if (record->size < sizeof(*record) ||
			record->size > min_u64(head - *tail, REC_TRANSLATION_LIMIT))
			return false;
		copy_from_ring(record + 1, ring, *tail + (uint32_t)sizeof(*record),
			record->size - sizeof(*record));
		if (!rec_timeline_translate(collector->timeline, record))
			return false;
	}
	channel->code_tail = *tail;
	return true;
}

static bool
take_blocks(struct rec_collector *collector, size_t index)
{
	struct seat *const seat = &collector->seats[index];

	if (seat->tid != 0 &&
		!rec_timeline_run(collector->timeline, seat->tid,
			collector->shared->rings[index].words, &seat->tail, seat->head,
			!seat->has_gone && (seat->request == REC_NO_REQUEST)))
		return false;
	collector->shared->channels[index].tail = seat->tail;
	return true;
}

static struct text
text_in(const struct rec_collector *collector, size_t index)
{
	const char *const text = collector->shared->rings[index].text;

	return (struct text){ text, strnlen(text, PATH_MAX) };
}

static void
locate(struct rec_collector *collector, const struct seat *seat, uint64_t numbers[3])
{
	const struct rec_mapping mapping = rec_mappings_locate(
		&collector->mappings, seat->tid, numbers[0], numbers[1]);

	numbers[0] = mapping.range.from;
	numbers[1] = mapping.range.to;
	numbers[2] = mapping.is_file;
}

/* Returns false if the reply must wait. */
static bool
answer(struct rec_collector *collector, size_t index)
{
	struct seat *const seat = &collector->seats[index];
	uint64_t *const numbers = collector->shared->channels[index].numbers;
	const uint32_t tid = (uint32_t)numbers[0];
	const uint32_t tgid = (uint32_t)numbers[1];

	if (seat->request == REC_START) {
		if (rec_thread_table_admit(
			    &collector->thread_table, tid, tgid, (uint32_t)numbers[2]))
			seat->tid = tid;
		return seat->tid != 0;
	}
	rec_timeline_switch_to(collector->timeline, seat->tid);
	if (seat->request == REC_SPAWN)
		rec_thread_table_spawn(&collector->thread_table, seat->tid, tid, tgid);
	else if (seat->request == REC_LOCATE)
		locate(collector, seat, numbers);
	else if (seat->request == REC_UNMAP)
		rec_mappings_unmap(&collector->mappings, (struct range){ numbers[0], numbers[1] });
	else
		rec_thread_table_rename(
			&collector->thread_table, seat->tid, text_in(collector, index));
	return true;
}

static void
serve(struct rec_collector *collector, size_t index)
{
	struct rec_channel *const channel = &collector->shared->channels[index];

	if (collector->seats[index].request != REC_NO_REQUEST) {
		if (!answer(collector, index))
			return;
		channel->request = collector->seats[index].request = REC_NO_REQUEST;
	}
	if (atomic_exchange(&channel->is_waiting, false)) {
		channel->wakings++;
		rec_wake(&channel->wakings);
	}
}

static void
vacate(struct rec_collector *collector, size_t index)
{
	struct rec_channel *const channel = &collector->shared->channels[index];
	struct seat *const seat = &collector->seats[index];

	rec_thread_table_end(&collector->thread_table, seat->tid,
		&(struct rec_ending){
			channel->intent, channel->exit_code, text_in(collector, index) });
	seat->tid = 0;
	rec_channel_release(channel);
}

/*
 * The order matters. What ran before a thread asked or died is below the heads that are read after
 * that, and the code of what is below a head is in some channel before it.
 */
static bool
take_all(struct rec_collector *collector, size_t count)
{
	struct rec_channel *const channels = collector->shared->channels;

	for (size_t i = 0; i < count; i++) {
		collector->seats[i].request = channels[i].request;
		collector->seats[i].has_gone = has_gone(&collector->seats[i], &channels[i]);
	}
	for (size_t i = 0; i < count; i++)
		collector->seats[i].head = channels[i].head;
	for (size_t i = 0; i < count; i++)
		if (!take_code(collector, i))
			return false;
	for (size_t i = 0; i < count; i++)
		if (!take_blocks(collector, i))
			return false;
	return true;
}

bool
rec_collect(struct rec_collector *collector)
{
	const bool is_running = collector->shared->stop == REC_RUNNING;
	const size_t count = (size_t)min_u64(collector->shared->channels_used, REC_CHANNELS);
	const struct seat *const seats = collector->seats;

	collector->is_damaged = !take_all(collector, count);
	if (collector->is_damaged)
		return false;
	/* A new thread is admitted once its parent's request has been answered. */
	for (size_t i = 0; i < count; i++)
		if (seats[i].tid != 0)
			serve(collector, i);
	for (size_t i = 0; i < count; i++)
		if (seats[i].tid == 0 && seats[i].request == REC_START)
			serve(collector, i);
	for (size_t i = 0; i < count; i++)
		if (seats[i].has_gone)
			vacate(collector, i);
	rec_thread_table_finish(&collector->thread_table);
	return is_running && collector->thread_table.count > 0;
}
