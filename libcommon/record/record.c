#include "record/record.h"

#include <signal.h>

#include "record/archive_file.h"
#include "record/collector.h"

/* A thread's end rings no bell, so it is looked for this often. */
enum { ROUND_MILLISECONDS = 20 };

/* For the signal handler. */
static struct rec_shared *volatile running;
static struct rec_program *volatile current;
static volatile sig_atomic_t is_told_to_stop;

/*
 * The terminal sends its signals to the program as well, and those of a process are passed on. Once
 * the program has ended, they end the wait for its children.
 */
static void
on_signal(int number, siginfo_t *info, void *context)
{
	const int saved_errno = errno;

	(void)context;
	if (number != SIGCHLD && current->has_ended)
		is_told_to_stop = true;
	else if (number != SIGCHLD && info->si_code != SI_KERNEL && info->si_pid != current->pid)
		(void)kill(current->pid, number);
	if (running != NULL)
		running->doorbell++;
	errno = saved_errno;
}

static const int relayed_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
	SIGCHLD };

static void
relay_signals(struct rec_program *program, struct rec_shared *shared)
{
	const struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };

	current = program;
	running = shared;
	for (size_t i = 0; i < COUNT_OF(relayed_signals); i++)
		(void)sigaction(relayed_signals[i], &action, NULL);
	/* A failure to write must not leave the program on its own. */
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);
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

		if (rec_has_started(shared) || rec_program_check(program, false))
			return rec_has_started(shared);
		sleep_unless_rung(shared, seen);
	}
}

static void
collect(struct rec_shared *shared, struct rec_program *program, struct rec_archive_file *file,
	bool wants_accesses, struct report *report)
{
	struct rec_timeline *const timeline = rec_timeline_open(
		program->elf_machine, wants_accesses, rec_archive_write, file);
	struct rec_collector *const collector = rec_collector_open(
		shared, timeline, program, report);

	for (;;) {
		const uint32_t seen = shared->doorbell;
		const bool is_last = is_told_to_stop;

		(void)rec_program_check(program, false);
		if (!rec_collect(collector) || is_last || file->error != 0)
			break;
		sleep_unless_rung(shared, seen);
	}
	rec_collector_close(collector, file->error == 0);
	rec_timeline_close(timeline);
}

static bool
run(struct rec_program *program, struct rec_archive_file *file, bool wants_accesses,
	struct report *report)
{
	int fd;
	struct rec_shared *const shared = rec_shared_open(
		program->elf_machine, wants_accesses, &fd, report);

	if (shared == NULL)
		return false;

	bool has_started = rec_program_start(program, fd, report);

	(void)close(fd);
	if (has_started) {
		relay_signals(program, shared);
		has_started = await_start(shared, program);
		if (has_started)
			collect(shared, program, file, wants_accesses, report);
		else
			rec_program_report_failure(program, report);
	}
	running = NULL;
	rec_shared_close(shared);
	return has_started;
}

bool
rec_record(struct rec_program *program, const char *archive_path, bool wants_accesses,
	struct report *report)
{
	struct rec_archive_file file;

	if (!rec_archive_open(&file, archive_path, report))
		return false;

	const bool has_started = run(program, &file, wants_accesses, report);

	/* The archive is whole now, even if an untraced program runs on. */
	rec_archive_close(&file, report);
	if (has_started)
		(void)rec_program_check(program, true);
	return has_started;
}
