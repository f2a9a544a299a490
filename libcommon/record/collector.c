#include "record/collector.h"

#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "record/channels.h"
#include "record/diagnosis.h"
#include "record/perf_map.h"
#include "record/thread_table.h"

/* Trying a lock is most of what a sleeping thread costs a round, so past this many threads all are
 * tried only now and then. */
constexpr size_t LOCKS_PER_ROUND = 64;
constexpr uint64_t ALL_LOCKS_MICROSECONDS = 20000;

/* A channel as it stood at the start of a round. */
struct seat {
	struct rec_runner runner; /* whose tid is 0 until the thread is admitted */
	uint32_t tgid;
	enum rec_request request;
	bool has_gone;
	bool is_resting; /* in a system call, so that its last block is whole */
	bool is_dying;
	bool has_generated_code;
	uint32_t head;
	uint32_t code_tail;
	struct rec_exec exec;
};

struct rec_collector {
	struct rec_shared *shared;
	struct rec_timeline *timeline;
	struct rec_names *names;
	struct report *report;
	struct rec_thread_table thread_table;
	struct rec_execs execs;
	uint64_t start_microseconds;
	uint64_t swept_microseconds; /* when all locks were last tried */
	bool is_damaged;
	size_t count; /* of the seats in this round */
	struct seat seats[REC_CHANNELS];
};

struct rec_collector *
rec_collector_open(struct rec_shared *shared, struct rec_timeline *timeline,
	struct rec_names *names, struct rec_program *program, struct report *report)
{
	struct rec_collector *const collector = allocate(1, sizeof(*collector));

	collector->shared = shared;
	collector->timeline = timeline;
	collector->names = names;
	collector->report = report;
	collector->execs.launcher = &program->launcher;
	collector->start_microseconds = clock_microseconds(CLOCK_REALTIME);
	rec_thread_table_init(&collector->thread_table, timeline, program,
		rec_execs_add_image(&collector->execs, program->launch.path));
	return collector;
}

static const char *
reason_to_stop(const struct rec_collector *collector)
{
	if (collector->is_damaged)
		return "the program wrote over the recorder's memory, or ran over 2 GiB of code";
	if (collector->shared->stop == REC_OUT_OF_CHANNELS)
		return "the program had more than 16384 threads at once";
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
	if (reason != nullptr && is_written) {
		AUTO_FREE char *const what = format_string("the rest of the run; %s", reason);

		rec_timeline_omit(collector->timeline, true, text_of(what), collector->report);
	}
	rec_explain_omissions(collector->timeline, collector->shared->omissions, collector->report);
	rec_execs_close(&collector->execs, collector->timeline, collector->report);
	rec_thread_table_free(&collector->thread_table);
	for (size_t i = 0; i < collector->count; i++)
		rec_exec_free(&collector->seats[i].exec);
	free(collector);
}

/* In an exec, any thread takes the main one's id, so the kernel misses the lock of another. */
static bool
has_gone(const struct seat *seat, struct rec_channel *channel)
{
	if (seat->runner.tid == 0)
		return seat->request == REC_START && rec_has_gone(&channel->life);
	return seat->has_gone || rec_has_gone(&channel->life) ||
		(rec_is_exec(channel->intent) && seat->runner.tid != seat->tgid &&
			rec_is_dead(seat->runner.tid));
}

static bool
take_code(struct rec_collector *collector, size_t index)
{
	struct rec_channel *const channel = &collector->shared->channels[index];
	const uint8_t *const ring = collector->shared->rings[index].code;
	struct seat *const seat = &collector->seats[index];
	uint32_t *const tail = &seat->code_tail;
	const uint32_t head = channel->code_head;
	struct rec_translation record[REC_TRANSLATION_LIMIT / sizeof(struct rec_translation) + 1];

	if (*tail == head)
		return true;
	for (; *tail != head; *tail += record->size) {
		rec_copy_from_ring(record, ring, REC_CODE_BYTES, *tail, sizeof(*record));
		if (record->size < sizeof(*record) ||
			record->size > min_u64(head - *tail, REC_TRANSLATION_LIMIT))
			return false;
		rec_copy_from_ring(record + 1, ring, REC_CODE_BYTES, *tail + sizeof(*record),
			record->size - sizeof(*record));
		if (!rec_timeline_translate(collector->timeline, record))
			return false;
		seat->has_generated_code |= record->is_generated;
	}
	channel->code_tail = *tail;
	return true;
}

static bool
take_blocks(struct rec_collector *collector, size_t index)
{
	struct seat *const seat = &collector->seats[index];

	if (seat->runner.tid == 0 || seat->runner.tail == seat->head)
		return true;

	struct rec_thread *const leader = seat->has_generated_code ?
		rec_thread_table_find(&collector->thread_table, seat->tgid) :
		nullptr;

	if (leader != nullptr)
		rec_perf_map_read(collector->timeline, seat->runner.tid, seat->tgid,
			collector->start_microseconds, &leader->perf_map_offset);
	seat->has_generated_code = false;
	if (!rec_timeline_run(collector->timeline, &seat->runner,
		    collector->shared->rings[index].words, seat->head,
		    !seat->has_gone && !seat->is_resting && seat->request == REC_NO_REQUEST))
		return false;
	collector->shared->channels[index].tail = seat->runner.tail;
	return true;
}

static struct rec_image *
image_of(const struct rec_collector *collector, const struct seat *seat)
{
	const struct rec_thread *const thread = rec_thread_table_find(
		&collector->thread_table, seat->runner.tid);

	return thread != nullptr ? thread->image : nullptr;
}

static void
answer_of_memory(struct rec_collector *collector, const struct seat *seat, uint64_t numbers[3])
{
	struct rec_image *const image = image_of(collector, seat);
	struct rec_image unknown = { .is_recorded = true };
	struct rec_mappings mappings = { collector->timeline, collector->names,
		image != nullptr ? image : &unknown };

	if (seat->request == REC_UNMAP) {
		rec_thread_table_end_scopes(&collector->thread_table, seat->tgid);
		rec_mappings_unmap(&mappings, (struct range){ numbers[0], numbers[1] });
		return;
	}

	const struct rec_mapping mapping = rec_mappings_locate(
		&mappings, seat->runner.tid, numbers[0], numbers[1]);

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
	char *const text = collector->shared->rings[index].text;
	const uint32_t asker = seat->runner.tid;
	const uint32_t tid = (uint32_t)numbers[0];
	const uint32_t tgid = (uint32_t)numbers[1];

	if (seat->request == REC_START) {
		if (rec_thread_table_admit(
			    &collector->thread_table, tid, tgid, (uint32_t)numbers[2]))
			seat->runner.tid = tid;
		seat->tgid = tgid;
		return seat->runner.tid != 0;
	}
	rec_timeline_switch_to(collector->timeline, asker);
	if (seat->request == REC_SPAWN)
		rec_thread_table_spawn(&collector->thread_table, asker, tid, tgid);
	else if (seat->request == REC_LOCATE || seat->request == REC_UNMAP)
		answer_of_memory(collector, seat, numbers);
	else if (seat->request == REC_FIND)
		numbers[0] = rec_execs_find(&collector->execs, asker, image_of(collector, seat),
			text, (size_t)numbers[0], (int)numbers[1], &seat->exec);
	else
		rec_thread_table_rename(&collector->thread_table, asker,
			(struct text){ text, strnlen(text, PATH_MAX) });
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
	if (channel->is_waiting && atomic_exchange(&channel->is_waiting, false)) {
		channel->wakings++;
		rec_wake(&channel->wakings);
	}
}

static void
vacate(struct rec_collector *collector, size_t index)
{
	struct rec_channel *const channel = &collector->shared->channels[index];
	struct rec_call *const call = &collector->shared->rings[index].call;
	struct seat *const seat = &collector->seats[index];
	const struct rec_ending ending = { channel->intent, channel->exit_code, &seat->exec };

	if (channel->is_in_syscall && seat->runner.tid != 0) {
		call->trap.has_result = rec_is_exec(ending.intent);
		(void)rec_timeline_trap(collector->timeline, &seat->runner, call);
	}
	if (ending.intent == REC_EXEC)
		rec_execs_note_unfollowed(&collector->execs, &seat->exec);
	if (ending.intent == REC_DIE && ending.exit_code == SIGILL && seat->runner.has_faulted)
		rec_explain_illegal(rec_timeline_numbering(collector->timeline), collector->names,
			image_of(collector, seat), seat->runner.block, collector->report);
	rec_thread_table_end(&collector->thread_table, seat->runner.tid, &ending);
	rec_exec_free(&seat->exec);
	*seat = (struct seat){ .runner.tail = seat->runner.tail, .code_tail = seat->code_tail };
	rec_channel_release(channel);
}

static bool
is_sibling(const struct seat *seat, const struct seat *other)
{
	return other != seat && other->runner.tid != 0 && other->tgid == seat->tgid;
}

/* Whether the process of a thread that has crashed has another that may yet run. */
static bool
is_outlived(const struct rec_collector *collector, const struct seat *seat)
{
	for (size_t i = 0; i < collector->count; i++)
		if (is_sibling(seat, &collector->seats[i]) && !collector->seats[i].has_gone)
			return true;
	return false;
}

/* The other threads of a process have gone before one that made an exec has. */
static bool
has_left_by_exec(const struct rec_collector *collector, size_t index)
{
	return collector->seats[index].has_gone &&
		rec_is_exec(collector->shared->channels[index].intent);
}

/*
 * The order matters. What ran before a thread asked or died is below the heads that are read after
 * that, and the code of what is below a head is in some channel before it.
 */
static void
look(struct rec_collector *collector)
{
	struct rec_channel *const channels = collector->shared->channels;
	struct seat *const seats = collector->seats;
	const uint64_t now = clock_microseconds(CLOCK_MONOTONIC);
	const bool sweeps = collector->count <= LOCKS_PER_ROUND ||
		now - collector->swept_microseconds >= ALL_LOCKS_MICROSECONDS;

	if (sweeps)
		collector->swept_microseconds = now;
	for (size_t i = 0; i < collector->count; i++) {
		seats[i].request = channels[i].request;
		if (sweeps || channels[i].intent != REC_NO_INTENT)
			seats[i].has_gone = has_gone(&seats[i], &channels[i]);
	}
	for (size_t i = 0; i < collector->count; i++)
		for (size_t j = 0; has_left_by_exec(collector, i) && j < collector->count; j++)
			seats[j].has_gone |= is_sibling(&seats[i], &seats[j]);
	for (size_t i = 0; i < collector->count; i++) {
		seats[i].head = channels[i].head;
		seats[i].is_resting = channels[i].is_in_syscall &&
			channels[i].head == seats[i].head;
		seats[i].is_dying = channels[i].intent == REC_DIE;
	}
}

/* A crash is laid after all that the other threads of its process ran. */
static bool
is_held(const struct rec_collector *collector, const struct seat *seat)
{
	return seat->is_dying && (!seat->has_gone || is_outlived(collector, seat));
}

static bool
take_all(struct rec_collector *collector)
{
	const struct seat *const seats = collector->seats;

	look(collector);
	for (size_t i = 0; i < collector->count; i++)
		if (!take_code(collector, i))
			return false;
	for (size_t i = 0; i < collector->count; i++)
		if (!seats[i].is_dying && !take_blocks(collector, i))
			return false;
	for (size_t i = 0; i < collector->count; i++)
		if (seats[i].is_dying && !is_held(collector, &seats[i]) &&
			!take_blocks(collector, i))
			return false;
	return true;
}

bool
rec_collect(struct rec_collector *collector)
{
	const bool is_running = collector->shared->stop == REC_RUNNING;
	const size_t count = collector->count = (size_t)min_u64(
		collector->shared->channels_used, REC_CHANNELS);
	const struct seat *const seats = collector->seats;

	collector->is_damaged = !take_all(collector);
	if (collector->is_damaged)
		return false;
	for (size_t i = 0; i < count; i++)
		if (seats[i].runner.tid != 0)
			serve(collector, i);
	for (size_t i = 0; i < count; i++)
		if (seats[i].has_gone && !has_left_by_exec(collector, i) &&
			!is_held(collector, &seats[i]))
			vacate(collector, i);
	for (size_t i = 0; i < count; i++)
		if (has_left_by_exec(collector, i))
			vacate(collector, i);
	/* A new thread is admitted once its parent's request has been answered, or its exec is
	 * seen. */
	for (size_t i = 0; i < count; i++)
		if (seats[i].runner.tid == 0 && seats[i].request == REC_START)
			serve(collector, i);
	rec_thread_table_finish(&collector->thread_table);
	return is_running && collector->thread_table.count > 0;
}
