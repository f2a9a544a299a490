#include "record/thread_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/memory.h"

constexpr int NAMED_EXECS = 5;

static struct rec_thread *
find(const struct rec_roster *roster, uint32_t tid)
{
	for (size_t i = roster->count; i-- > 0;)
		if (roster->threads[i].tid == tid)
			return &roster->threads[i];
	return nullptr;
}

static struct rec_thread *
enlist(struct rec_roster *roster, uint32_t tid, uint32_t tgid)
{
	roster->threads = grow(
		roster->threads, &roster->capacity, roster->count + 1, sizeof(struct rec_thread));
	roster->threads[roster->count] = (struct rec_thread){ tid, tgid, REC_SPAWNED,
		NUMBER_UNKNOWN };
	return &roster->threads[roster->count++];
}

void
rec_roster_spawn(struct rec_roster *roster, uint32_t parent, uint32_t tid, uint32_t tgid)
{
	const struct rec_thread *const sibling = tid != tgid ? find(roster, parent) : nullptr;
	const uint64_t group_status = sibling != nullptr ? sibling->group_status : NUMBER_UNKNOWN;
	struct qt_event event = qt_blank_event(tid == tgid ? QT_FORK : QT_CLONE, 0);

	event.arg = tid;
	event.tgid = tgid;
	rec_timeline_turn_to(roster->timeline, parent);
	rec_timeline_event(roster->timeline, event);
	enlist(roster, tid, tgid)->group_status = group_status;
}

static void
record_exec(struct rec_roster *roster, uint32_t tid, const struct text *words, size_t count)
{
	struct qt_event event = qt_blank_event(QT_EXEC, 0);

	event.texts = words;
	event.text_count = count;
	rec_timeline_turn_to(roster->timeline, tid);
	rec_timeline_event(roster->timeline, event);
}

static void
record_exit(struct rec_roster *roster, uint32_t tid, uint64_t status)
{
	struct qt_event event = qt_blank_event(QT_EXIT, 0);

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
	struct buffer paths = {};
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
	struct rec_thread *thread = find(roster, tid);

	if (thread == nullptr) {
		/* A thread's maker is in its process, and so cannot have died alone. */
		if (forker == 0 || find(roster, forker) != nullptr)
			return false;
		thread = enlist(roster, tid, tgid);
	}
	thread->state = REC_ADMITTED;
	return true;
}

void
rec_roster_rename(struct rec_roster *roster, uint32_t tid, struct text name)
{
	struct qt_event event = qt_blank_event(QT_NAME, 0);

	event.arg = tid;
	event.texts = &name;
	event.text_count = 1;
	rec_timeline_event(roster->timeline, event);
}

void
rec_roster_end(struct rec_roster *roster, uint32_t tid, const struct rec_ending *ending)
{
	struct rec_thread *const thread = find(roster, tid);
	uint64_t status = 0;

	if (thread == nullptr)
		return;
	if (ending->intent == REC_NO_INTENT) {
		thread->state = REC_KILLED;
		return;
	}
	if (ending->intent == REC_EXEC) {
		record_exec(roster, tid, &ending->path, 1);
		roster->exec_count++;
		if (roster->exec_paths.count <= NAMED_EXECS)
			(void)table_intern(&roster->exec_paths, ending->path);
	} else {
		status = (uint64_t)W_EXITCODE(ending->exit_code & 0xff, 0);
		record_exit(roster, tid, status);
	}
	for (size_t i = 0; ending->intent != REC_EXIT && i < roster->count; i++)
		if (roster->threads[i].tgid == thread->tgid)
			roster->threads[i].group_status = status;
	*thread = roster->threads[--roster->count];
}

static bool
has_survivor(const struct rec_roster *roster, uint32_t tgid)
{
	for (size_t i = 0; i < roster->count; i++)
		if (roster->threads[i].tgid == tgid && roster->threads[i].state != REC_KILLED)
			return true;
	return false;
}

/* If no thread ended the process, a signal did, and only its parent is told which. */
static uint64_t
status_of_killed(struct rec_roster *roster, const struct rec_thread *thread)
{
	if (thread->group_status != NUMBER_UNKNOWN ||
		thread->tgid != (uint32_t)roster->program->pid)
		return thread->group_status;
	(void)rec_program_check(roster->program, true);
	return (uint64_t)roster->program->status;
}

void
rec_roster_settle(struct rec_roster *roster)
{
	for (size_t i = roster->count; i-- > 0;) {
		struct rec_thread *const thread = &roster->threads[i];

		if (thread->state == REC_SPAWNED && rec_is_dead(thread->tid))
			thread->state = REC_KILLED;
		if (thread->state == REC_KILLED && !has_survivor(roster, thread->tgid)) {
			record_exit(roster, thread->tid, status_of_killed(roster, thread));
			*thread = roster->threads[--roster->count];
		}
	}
}

bool
rec_is_dead(uint32_t tid)
{
	char *const path = format_string("/proc/%" PRIu32 "/exe", tid);
	char start;
	const bool is_dead = readlink(path, &start, 1) < 0 && errno == ENOENT;

	free(path);
	return is_dead;
}
