#include "record/roster.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/memory.h"

enum {
	NAMED_EXECS = 5,
	/* A dead child that nobody waits for still seems to be there. */
	START_LIMIT_MICROSECONDS = 10 * MICROSECONDS,
};

static struct rec_thread *
find(const struct rec_roster *roster, uint32_t tid)
{
	for (size_t i = roster->count; i-- > 0;)
		if (roster->threads[i].tid == tid)
			return &roster->threads[i];
	return NULL;
}

static void
enlist(struct rec_roster *roster, uint32_t tid, uint32_t tgid)
{
	roster->threads = grow(
		roster->threads, &roster->capacity, roster->count + 1, sizeof(struct rec_thread));
	roster->threads[roster->count++] = (struct rec_thread){ tid, tgid, NUMBER_UNKNOWN,
		clock_microseconds(CLOCK_MONOTONIC) };
}

void
rec_roster_spawn(struct rec_roster *roster, uint32_t parent, uint32_t tid, uint32_t tgid)
{
	struct qt_event event = rec_event(tid == tgid ? QT_FORK : QT_CLONE);

	event.arg = tid;
	event.tgid = tgid;
	rec_timeline_turn_to(roster->timeline, parent);
	rec_timeline_event(roster->timeline, event);
	enlist(roster, tid, tgid);
}

static void
record_exec(struct rec_roster *roster, uint32_t tid, const struct text *words, size_t count)
{
	struct qt_event event = rec_event(QT_EXEC);

	event.texts = words;
	event.text_count = count;
	rec_timeline_turn_to(roster->timeline, tid);
	rec_timeline_event(roster->timeline, event);
}

static void
record_exit(struct rec_roster *roster, uint32_t tid, uint64_t status)
{
	struct qt_event event = rec_event(QT_EXIT);

	event.arg = status;
	rec_timeline_turn_to(roster->timeline, tid);
	rec_timeline_event(roster->timeline, event);
}

void
rec_roster_init(
	struct rec_roster *roster, struct rec_timeline *timeline, struct rec_program *program)
{
	const uint32_t pid = (uint32_t)program->pid;
	struct text *const words = allocate(program->word_count, sizeof(*words));

	*roster = (struct rec_roster){ .timeline = timeline, .program = program };
	table_init(&roster->exec_paths, 0);
	for (size_t i = 0; i < program->word_count; i++)
		words[i] = text_of(program->words[i]);
	rec_roster_spawn(roster, 0, pid, pid);
	record_exec(roster, pid, words, program->word_count);
	free(words);
}

void
rec_roster_free(struct rec_roster *roster, struct report *report)
{
	struct buffer paths = { 0 };
	size_t named = 0;

	for (uint32_t id = 0; (id = table_next(&roster->exec_paths, id)) != 0; named++)
		buffer_printf(&paths, "%s%.*s", named > 0 ? ", " : "",
			TEXT_FORMAT(named < NAMED_EXECS ? table_key(&roster->exec_paths, id) :
							  text_of("...")));
	if (roster->exec_count > 0)
		report_add(report, STATUS_OK,
			"not traced: %" PRIu64 " program%s started by exec: %.*s",
			roster->exec_count, plural(roster->exec_count), TEXT_FORMAT(paths));
	buffer_free(&paths);
	table_free(&roster->exec_paths);
	free(roster->threads);
}

bool
rec_roster_admit(struct rec_roster *roster, uint32_t tid, uint32_t tgid, uint32_t forker)
{
	if (find(roster, tid) == NULL) {
		/* A thread's maker is in its process, and so cannot have died alone. */
		if (forker == 0 || find(roster, forker) != NULL)
			return false;
		enlist(roster, tid, tgid);
	}
	find(roster, tid)->spawned = 0;
	return true;
}

static uint64_t
status_of(const struct rec_ending *ending)
{
	return ending->intent == REC_EXEC ? 0 : (uint64_t)W_EXITCODE(ending->exit_code & 0xff, 0);
}

void
rec_roster_foresee(struct rec_roster *roster, const struct rec_ending *ending)
{
	const struct rec_thread *const thread = find(roster, ending->tid);

	if (thread == NULL || (ending->intent != REC_EXIT_GROUP && ending->intent != REC_EXEC))
		return;
	for (size_t i = 0; i < roster->count; i++)
		if (roster->threads[i].tgid == thread->tgid)
			roster->threads[i].group_status = status_of(ending);
}

void
rec_roster_end(struct rec_roster *roster, const struct rec_ending *ending)
{
	struct rec_thread *const thread = find(roster, ending->tid);

	if (thread == NULL)
		return;
	if (ending->intent == REC_EXEC) {
		record_exec(roster, thread->tid, &ending->path, 1);
		roster->exec_count++;
		if (roster->exec_paths.count <= NAMED_EXECS)
			(void)table_intern(&roster->exec_paths, ending->path);
	} else if (ending->intent != REC_NO_INTENT) {
		record_exit(roster, thread->tid, status_of(ending));
	} else if (thread->group_status == NUMBER_UNKNOWN &&
		thread->tgid == (uint32_t)roster->program->pid) {
		record_exit(roster, thread->tid, rec_program_signal(roster->program));
	} else {
		record_exit(roster, thread->tid, thread->group_status);
	}
	*thread = roster->threads[--roster->count];
}

void
rec_roster_prune(struct rec_roster *roster)
{
	for (size_t i = roster->count; i-- > 0;) {
		const struct rec_thread *const thread = &roster->threads[i];

		if (thread->spawned != 0 &&
			(kill((pid_t)thread->tid, 0) != 0 ||
				clock_microseconds(CLOCK_MONOTONIC) - thread->spawned >
					START_LIMIT_MICROSECONDS))
			rec_roster_end(roster, &(struct rec_ending){ .tid = thread->tid });
	}
}
