#include "record/record.h"

#include "base/clock.h"
#include "record/archive_file.h"
#include "record/channels.h"
#include "record/collector.h"
#include "record/signals.h"

/* A thread's end rings no bell, so it is looked for this often. */
constexpr int ROUND_MILLISECONDS = 20;

/* So that a kill of the recorder loses less than a second. */
constexpr uint64_t FLUSH_MICROSECONDS = 900000;

/* Whoever waits for the program to close a pipe must not wait for us. */
static void
close_inherited(int kept, int also_kept)
{
	const int highest = kept > also_kept ? kept : also_kept;

	for (int fd = STDIN_FILENO; fd < highest || fd < STDERR_FILENO; fd++)
		if (fd != kept && fd != also_kept && fd != STDERR_FILENO)
			(void)close(fd);
	(void)close_range((unsigned)max_u64((unsigned)highest, STDERR_FILENO) + 1, UINT_MAX, 0);
}

static void
sleep_unless_rung(struct rec_shared *shared, uint32_t seen)
{
	shared->reader_sleeps = true;
	rec_wait(&shared->doorbell, seen, ROUND_MILLISECONDS);
	shared->reader_sleeps = false;
}

static bool
await_start(struct rec_shared *shared, struct rec_program *program)
{
	for (;;) {
		const uint32_t seen = shared->doorbell;

		if (shared->channels_used > 0 || rec_program_check(program, false))
			return shared->channels_used > 0;
		sleep_unless_rung(shared, seen);
	}
}

static void
collect(struct rec_shared *shared, struct rec_program *program, struct rec_archive_file *file,
	struct rec_options options, struct report *report)
{
	struct rec_timeline *const timeline = rec_timeline_open(
		program->launch.elf_machine, options, rec_archive_write, file);
	struct rec_names *const names = rec_names_open();
	struct rec_collector *const collector = rec_collector_open(
		shared, timeline, names, program, report);
	uint64_t flushed = clock_microseconds(CLOCK_MONOTONIC);

	for (;;) {
		const uint32_t seen = shared->doorbell;
		const bool is_last = rec_signals_say_stop();
		const bool had_ended = program->has_ended;

		if (!rec_collect(collector) || is_last || file->error != 0)
			break;
		if (clock_microseconds(CLOCK_MONOTONIC) - flushed >= FLUSH_MICROSECONDS) {
			flushed = clock_microseconds(CLOCK_MONOTONIC);
			rec_timeline_flush(timeline);
		}
		if (rec_program_check(program, false) == had_ended)
			sleep_unless_rung(shared, seen);
	}
	rec_collector_close(collector, file->error == 0);
	rec_timeline_close(timeline, names);
	rec_names_close(names);
}

static bool
run(struct rec_program *program, struct rec_archive_file *file, struct rec_options options,
	struct report *report)
{
	int fd;
	struct rec_shared *const shared = rec_shared_open(options.has_accesses, &fd, report);

	if (shared == nullptr)
		return false;

	bool has_started = rec_program_start(program, fd, report);

	if (has_started) {
		rec_signals_relay(program);
		close_inherited(file->fd, fd);
		has_started = await_start(shared, program);
		if (has_started)
			collect(shared, program, file, options, report);
		else
			rec_launch_report_failure(&program->launch, report);
	}
	(void)close(fd);
	rec_shared_close(shared);
	return has_started;
}

bool
rec_record(struct rec_program *program, const char *archive_path, struct rec_options options,
	struct report *report)
{
	struct rec_archive_file file;

	if (!rec_archive_open(&file, archive_path, report))
		return false;

	const bool has_started = run(program, &file, options, report);

	/* The archive is whole now, even if an untraced program runs on. */
	rec_archive_close(&file, report);
	if (has_started)
		(void)rec_program_check(program, true);
	rec_signals_forget();
	return has_started;
}
