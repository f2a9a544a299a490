#include "record/collector.h"

#include <stdlib.h>

#include "base/memory.h"
#include "record/mappings.h"
#include "record/roster.h"

/* A lane as it stood at the start of a round. */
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
	struct rec_program *program;
	struct report *report;
	struct rec_roster roster;
	bool knows_program;
	struct range
		program_range; /* which every process has, until one of them unmaps any of it */
	bool is_damaged;
	struct seat seats[REC_LANES];
};

struct rec_collector *
rec_collector_open(struct rec_shared *shared, struct rec_timeline *timeline,
	struct rec_program *program, struct report *report)
{
	struct rec_collector *const collector = allocate(1, sizeof(*collector));

	collector->shared = shared;
	collector->timeline = timeline;
	collector->program = program;
	collector->report = report;
	rec_roster_init(&collector->roster, timeline, program);
	return collector;
}

static const char *
reason_to_stop(const struct rec_collector *collector)
{
	if (collector->is_damaged)
		return "the program wrote over the recorder's memory, or ran over 2 GiB of code";
	if (collector->shared->stop == REC_OUT_OF_LANES)
		return "the program had more than 1024 threads at once";
	if (collector->shared->stop == REC_OUT_OF_NUMBERS)
		return "QEMU translated more than 2^28 blocks";
	return collector->roster.count > 0 ? "recording was stopped while it still ran" : NULL;
}

void
rec_collector_close(struct rec_collector *collector, bool is_written)
{
	const char *const reason = reason_to_stop(collector);

	collector->shared->stop = REC_NO_READER;
	for (size_t i = 0; i < min_u64(collector->shared->lanes_used, REC_LANES); i++)
		rec_wake(&collector->shared->lanes[i].wakings);
	if (reason != NULL && is_written)
		report_add(collector->report, STATUS_OK, "not traced: the rest of the run; %s",
			reason);
	rec_roster_free(&collector->roster, collector->report);
	free(collector);
}

/* In this order: what a thread ran before it asked or died is then all below the head. */
static void
look_at(struct seat *seat, struct rec_lane *lane)
{
	seat->request = lane->request;
	seat->has_gone = (seat->tid != 0 || seat->request == REC_START) &&
		rec_has_gone(&lane->life);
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
	struct rec_lane *const lane = &collector->shared->lanes[index];
	const uint8_t *const ring = collector->shared->rings[index].code;
	uint32_t *const tail = &collector->seats[index].code_tail;
	struct rec_translation record[REC_TRANSLATION_LIMIT / sizeof(struct rec_translation) + 1];

	for (const uint32_t head = lane->code_head; *tail != head; *tail += record->size) {
		copy_from_ring(record, ring, *tail, sizeof(*record));
		if (record->size < sizeof(*record) ||
			record->size > min_u64(head - *tail, REC_TRANSLATION_LIMIT))
			return false;
		copy_from_ring(record + 1, ring, *tail + (uint32_t)sizeof(*record),
			record->size - sizeof(*record));
		if (!rec_timeline_translate(collector->timeline, record))
			return false;
	}
	lane->code_tail = *tail;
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
	collector->shared->lanes[index].tail = seat->tail;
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
	if (!collector->knows_program)
		collector->program_range = rec_record_program(
			collector->timeline, seat->tid, collector->program->path, numbers[1]);
	collector->knows_program = true;

	const struct rec_mapping mapping = range_holds(collector->program_range, numbers[0]) ?
		(struct rec_mapping){ collector->program_range, true } :
		rec_record_mapping(collector->timeline, seat->tid, numbers[0], numbers[1]);

	numbers[0] = mapping.range.from;
	numbers[1] = mapping.range.to;
	numbers[2] = mapping.is_file;
}

/* Returns false if the answer must wait. */
static bool
answer(struct rec_collector *collector, size_t index)
{
	struct seat *const seat = &collector->seats[index];
	uint64_t *const numbers = collector->shared->lanes[index].numbers;
	const uint32_t tid = (uint32_t)numbers[0];
	const uint32_t tgid = (uint32_t)numbers[1];
	const struct text name = text_in(collector, index);
	struct qt_event event = rec_event(seat->request == REC_UNMAP ? QT_MUNMAP : QT_NAME);

	if (seat->request == REC_START) {
		if (rec_roster_admit(&collector->roster, tid, tgid, (uint32_t)numbers[2]))
			seat->tid = tid;
		return seat->tid != 0;
	}
	rec_timeline_turn_to(collector->timeline, seat->tid);
	if (seat->request == REC_SPAWN) {
		rec_roster_spawn(&collector->roster, seat->tid, tid, tgid);
	} else if (seat->request == REC_LOCATE) {
		locate(collector, seat, numbers);
	} else if (seat->request == REC_UNMAP) {
		event.start = numbers[0];
		event.end = min_u64(numbers[1], NUMBER_NONE - 1);
		if (event.start < collector->program_range.to &&
			event.end > collector->program_range.from)
			collector->program_range = (struct range){ 0 };
		rec_timeline_event(collector->timeline, event);
	} else {
		event.arg = seat->tid;
		event.texts = &name;
		event.text_count = 1;
		rec_timeline_event(collector->timeline, event);
	}
	return true;
}

static void
serve(struct rec_collector *collector, size_t index)
{
	struct rec_lane *const lane = &collector->shared->lanes[index];

	if (collector->seats[index].request != REC_NO_REQUEST) {
		if (!answer(collector, index))
			return;
		lane->request = collector->seats[index].request = REC_NO_REQUEST;
	}
	if (atomic_exchange(&lane->is_waiting, false)) {
		lane->wakings++;
		rec_wake(&lane->wakings);
	}
}

static struct rec_ending
ending_of(const struct rec_collector *collector, size_t index)
{
	const struct rec_lane *const lane = &collector->shared->lanes[index];

	return (struct rec_ending){ collector->seats[index].tid, lane->intent, lane->exit_code,
		text_in(collector, index) };
}

static void
vacate(struct rec_collector *collector, size_t index)
{
	struct rec_lane *const lane = &collector->shared->lanes[index];
	const struct rec_ending ending = ending_of(collector, index);

	rec_roster_end(&collector->roster, &ending);
	collector->seats[index].tid = 0;
	lane->request = REC_NO_REQUEST;
	lane->intent = REC_NO_INTENT;
	lane->is_taken = false;
}

/* A block's code is in some lane before the block is in any, so the heads are read first. */
static bool
take_all(struct rec_collector *collector, size_t count)
{
	for (size_t i = 0; i < count; i++)
		look_at(&collector->seats[i], &collector->shared->lanes[i]);
	for (size_t i = 0; i < count; i++)
		collector->seats[i].head = collector->shared->lanes[i].head;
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
	const size_t count = (size_t)min_u64(collector->shared->lanes_used, REC_LANES);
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
	for (size_t i = 0; i < count; i++) {
		/* A thread that is dying with the others may not yet be seen to have gone. */
		const struct rec_ending ending = ending_of(collector, i);

		if (seats[i].tid != 0 && (seats[i].has_gone || ending.intent == REC_EXIT_GROUP))
			rec_roster_foresee(&collector->roster, &ending);
	}
	for (size_t i = 0; i < count; i++)
		if (seats[i].has_gone)
			vacate(collector, i);
	rec_roster_prune(&collector->roster);
	return is_running && collector->roster.count > 0;
}
