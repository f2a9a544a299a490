#include "record/thread_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "os/proc.h"

constexpr int NAMED_EXECS = 5;

static struct rec_thread *
find(const struct rec_thread_table *thread_table, uint32_t tid)
{
	for (size_t i = thread_table->count; i-- > 0;)
		if (thread_table->threads[i].tid == tid)
			return &thread_table->threads[i];
	return nullptr;
}

static struct rec_thread *
enlist(struct rec_thread_table *thread_table, uint32_t tid, uint32_t tgid)
{
	thread_table->threads = grow(thread_table->threads, &thread_table->capacity,
		thread_table->count + 1, sizeof(struct rec_thread));
	thread_table->threads[thread_table->count] = (struct rec_thread){ tid, tgid, REC_SPAWNED,
		NUMBER_UNKNOWN };
	return &thread_table->threads[thread_table->count++];
}

void
rec_thread_table_spawn(
	struct rec_thread_table *thread_table, uint32_t parent, uint32_t tid, uint32_t tgid)
{
	const struct rec_thread *const sibling = tid != tgid ? find(thread_table, parent) : nullptr;
	const uint64_t group_status = sibling != nullptr ? sibling->group_status : NUMBER_UNKNOWN;
	struct qt_event event = qt_blank_event(tid == tgid ? QT_FORK : QT_CLONE, 0);

	event.arg = tid;
	event.tgid = tgid;
	rec_timeline_switch_to(thread_table->timeline, parent);
	rec_timeline_event(thread_table->timeline, event);
	enlist(thread_table, tid, tgid)->group_status = group_status;
}

static void
record_exec(
	struct rec_thread_table *thread_table, uint32_t tid, const struct text *words, size_t count)
{
	struct qt_event event = qt_blank_event(QT_EXEC, 0);

	event.texts = words;
	event.text_count = count;
	rec_timeline_switch_to(thread_table->timeline, tid);
	rec_timeline_event(thread_table->timeline, event);
}

static void
record_exit(struct rec_thread_table *thread_table, uint32_t tid, uint64_t status)
{
	struct qt_event event = qt_blank_event(QT_EXIT, 0);

	event.arg = status;
	rec_timeline_switch_to(thread_table->timeline, tid);
	rec_timeline_event(thread_table->timeline, event);
}

void
rec_thread_table_init(struct rec_thread_table *thread_table, struct rec_timeline *timeline,
	struct rec_program *program)
{
	const uint32_t pid = (uint32_t)program->pid;
	struct text *const words = allocate(program->word_count, sizeof(*words));

	*thread_table = (struct rec_thread_table){ .timeline = timeline, .program = program };
	table_init(&thread_table->exec_paths, 0);
	for (size_t i = 0; i < program->word_count; i++)
		words[i] = text_of(program->words[i]);
	rec_thread_table_spawn(thread_table, 0, pid, pid);
	record_exec(thread_table, pid, words, program->word_count);
	free(words);
}

void
rec_thread_table_free(struct rec_thread_table *thread_table, struct report *report)
{
	AUTO_BUFFER struct buffer paths = {};
	size_t named = 0;

	for (uint32_t id = 0; (id = table_next(&thread_table->exec_paths, id)) != 0; named++)
		buffer_printf(&paths, "%s%.*s", named > 0 ? ", " : "",
			TEXT_FORMAT(named < NAMED_EXECS ? table_key(&thread_table->exec_paths, id) :
							  text_of("...")));
	if (thread_table->exec_count > 0)
		report_add(report, STATUS_OK,
			"not traced: %" PRIu64 " program%s started by exec: %.*s",
			thread_table->exec_count, plural(thread_table->exec_count),
			TEXT_FORMAT(paths));
	table_free(&thread_table->exec_paths);
	free(thread_table->threads);
}

bool
rec_thread_table_admit(
	struct rec_thread_table *thread_table, uint32_t tid, uint32_t tgid, uint32_t forker)
{
	struct rec_thread *thread = find(thread_table, tid);

	if (thread == nullptr) {
		/* A thread's maker is in its process, and so cannot have died alone. */
		if (forker == 0 || find(thread_table, forker) != nullptr)
			return false;
		thread = enlist(thread_table, tid, tgid);
	}
	thread->state = REC_ADMITTED;
	return true;
}

void
rec_thread_table_rename(struct rec_thread_table *thread_table, uint32_t tid, struct text name)
{
	struct qt_event event = qt_blank_event(QT_NAME, 0);

	event.arg = tid;
	event.texts = &name;
	event.text_count = 1;
	rec_timeline_event(thread_table->timeline, event);
}

void
rec_thread_table_end(
	struct rec_thread_table *thread_table, uint32_t tid, const struct rec_ending *ending)
{
	struct rec_thread *const thread = find(thread_table, tid);
	uint64_t status = 0;

	if (thread == nullptr)
		return;
	if (ending->intent == REC_NO_INTENT) {
		thread->state = REC_KILLED;
		return;
	}
	if (ending->intent == REC_EXEC) {
		record_exec(thread_table, tid, &ending->path, 1);
		thread_table->exec_count++;
		if (thread_table->exec_paths.count <= NAMED_EXECS)
			(void)table_intern(&thread_table->exec_paths, ending->path);
	} else {
		status = (uint64_t)W_EXITCODE(ending->exit_code & 0xff, 0);
		record_exit(thread_table, tid, status);
	}
	for (size_t i = 0; ending->intent != REC_EXIT && i < thread_table->count; i++)
		if (thread_table->threads[i].tgid == thread->tgid)
			thread_table->threads[i].group_status = status;
	*thread = thread_table->threads[--thread_table->count];
}

static bool
has_survivor(const struct rec_thread_table *thread_table, uint32_t tgid)
{
	for (size_t i = 0; i < thread_table->count; i++)
		if (thread_table->threads[i].tgid == tgid &&
			thread_table->threads[i].state != REC_KILLED)
			return true;
	return false;
}

/* If no thread ended the process, a signal did, and only its parent is told which. */
static uint64_t
status_of_killed(struct rec_thread_table *thread_table, const struct rec_thread *thread)
{
	if (thread->group_status != NUMBER_UNKNOWN ||
		thread->tgid != (uint32_t)thread_table->program->pid)
		return thread->group_status;
	(void)rec_program_check(thread_table->program, true);
	return (uint64_t)thread_table->program->status;
}

void
rec_thread_table_finish(struct rec_thread_table *thread_table)
{
	for (size_t i = thread_table->count; i-- > 0;) {
		struct rec_thread *const thread = &thread_table->threads[i];

		if (thread->state == REC_SPAWNED && rec_is_dead(thread->tid))
			thread->state = REC_KILLED;
		if (thread->state == REC_KILLED && !has_survivor(thread_table, thread->tgid)) {
			record_exit(
				thread_table, thread->tid, status_of_killed(thread_table, thread));
			*thread = thread_table->threads[--thread_table->count];
		}
	}
}

bool
rec_is_dead(uint32_t tid)
{
	AUTO_FREE char *const path = proc_path((pid_t)tid, "exe");
	char start;
	const bool is_dead = readlink(path, &start, 1) < 0 && errno == ENOENT;

	return is_dead;
}
