#include "record/thread_table.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "os/proc.h"

struct rec_thread *
rec_thread_table_find(const struct rec_thread_table *thread_table, uint32_t tid)
{
	for (size_t i = thread_table->count; i-- > 0;)
		if (thread_table->threads[i].tid == tid)
			return &thread_table->threads[i];
	return nullptr;
}

static struct rec_thread *
enlist(struct rec_thread_table *thread_table, uint32_t tid, uint32_t tgid, struct rec_image *image)
{
	rec_timeline_end_scope(thread_table->timeline, tid);
	thread_table->threads = grow(thread_table->threads, &thread_table->capacity,
		thread_table->count + 1, sizeof(struct rec_thread));
	thread_table->threads[thread_table->count] = (struct rec_thread){ tid, tgid, REC_SPAWNED,
		NUMBER_UNKNOWN, image, 0 };
	return &thread_table->threads[thread_table->count++];
}

void
rec_thread_table_spawn(
	struct rec_thread_table *thread_table, uint32_t parent, uint32_t tid, uint32_t tgid)
{
	const struct rec_thread *const maker = rec_thread_table_find(thread_table, parent);
	const uint64_t group_status = maker != nullptr && tid != tgid ? maker->group_status :
									NUMBER_UNKNOWN;
	struct qt_event event = qt_blank_event(tid == tgid ? QT_FORK : QT_CLONE, 0);

	event.arg = tid;
	event.tgid = tgid;
	rec_timeline_switch_to(thread_table->timeline, parent);
	rec_timeline_event(thread_table->timeline, event);
	enlist(thread_table, tid, tgid, maker != nullptr ? maker->image : nullptr)->group_status =
		group_status;
}

/* Each word ends in a NUL. */
static void
record_exec(struct rec_thread_table *thread_table, uint32_t tid, struct text words)
{
	struct qt_event event = qt_blank_event(QT_EXEC, 0);
	VEC(struct text) texts = {};

	for (struct text word; words.length > 0 && text_split(&words, '\0', &word);)
		vec_push(&texts, word);
	event.texts = texts.at;
	event.text_count = texts.count;
	rec_timeline_switch_to(thread_table->timeline, tid);
	rec_timeline_event(thread_table->timeline, event);
	free(texts.at);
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
	struct rec_program *program, struct rec_image *image)
{
	const uint32_t pid = (uint32_t)program->pid;
	AUTO_BUFFER struct buffer words = {};

	*thread_table = (struct rec_thread_table){ .timeline = timeline, .program = program };
	for (size_t i = 0; i < program->word_count; i++)
		buffer_printf(&words, "%s%c", program->words[i], '\0');
	rec_thread_table_spawn(thread_table, 0, pid, pid);
	thread_table->threads->image = image;
	record_exec(thread_table, pid, buffer_text(&words));
}

void
rec_thread_table_free(struct rec_thread_table *thread_table)
{
	free(thread_table->threads);
}

void
rec_thread_table_end_scopes(const struct rec_thread_table *thread_table, uint32_t tgid)
{
	for (size_t i = 0; i < thread_table->count; i++)
		if (thread_table->threads[i].tgid == tgid)
			rec_timeline_end_scope(
				thread_table->timeline, thread_table->threads[i].tid);
}

bool
rec_thread_table_admit(
	struct rec_thread_table *thread_table, uint32_t tid, uint32_t tgid, uint32_t forker)
{
	struct rec_thread *thread = rec_thread_table_find(thread_table, tid);

	if (thread == nullptr) {
		/* A thread's maker is in its process, and so cannot have died alone. */
		if (forker == 0 || rec_thread_table_find(thread_table, forker) != nullptr)
			return false;
		thread = enlist(thread_table, tid, tgid, nullptr);
	}
	/* After an exec, the thread's former channel has yet to be given up. */
	if (thread->state != REC_SPAWNED)
		return false;
	thread->state = REC_ADMITTED;
	return true;
}

void
rec_thread_table_rename(struct rec_thread_table *thread_table, uint32_t tid, struct text name)
{
	struct qt_event event = qt_blank_event(QT_NAME, 0);

	event.arg = tid;
	rec_timeline_end_scope(thread_table->timeline, tid);
	event.texts = &name;
	event.text_count = 1;
	rec_timeline_event(thread_table->timeline, event);
}

/* The kernel ends the other threads, and gives this one the id of the process. */
static void
end_in_exec(struct rec_thread_table *thread_table, uint32_t tgid, const struct rec_ending *ending)
{
	for (size_t i = thread_table->count; i-- > 0;) {
		struct rec_thread *const thread = &thread_table->threads[i];

		if (thread->tgid != tgid)
			continue;
		if (thread->tid != tgid)
			record_exit(thread_table, thread->tid, 0);
		*thread = thread_table->threads[--thread_table->count];
	}
	record_exec(thread_table, tgid, buffer_text(&ending->exec->words));
	if (ending->intent == REC_FOLLOWED_EXEC)
		(void)enlist(thread_table, tgid, tgid, ending->exec->image);
}

void
rec_thread_table_end(
	struct rec_thread_table *thread_table, uint32_t tid, const struct rec_ending *ending)
{
	struct rec_thread *const thread = rec_thread_table_find(thread_table, tid);
	const uint64_t code = ending->exit_code & 0xff;
	const uint64_t status = ending->intent == REC_DIE ? code : W_EXITCODE(code, 0);

	if (thread == nullptr)
		return;
	if (rec_is_exec(ending->intent)) {
		end_in_exec(thread_table, thread->tgid, ending);
		return;
	}
	for (size_t i = 0; (ending->intent == REC_EXIT_GROUP || ending->intent == REC_DIE) &&
		i < thread_table->count;
		i++)
		if (thread_table->threads[i].tgid == thread->tgid)
			thread_table->threads[i].group_status = status;
	if (ending->intent == REC_NO_INTENT || ending->intent == REC_DIE) {
		thread->state = REC_KILLED;
		return;
	}
	record_exit(thread_table, tid, status);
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

/* Only the parent is told of SIGKILL, or whether a core was dumped. */
static uint64_t
status_of_killed(struct rec_thread_table *thread_table, const struct rec_thread *thread)
{
	if ((thread->group_status != NUMBER_UNKNOWN && WIFEXITED(thread->group_status)) ||
		thread->tgid != (uint32_t)thread_table->program->pid)
		return thread->group_status;
	(void)rec_program_check(thread_table->program, true);
	return (uint64_t)thread_table->program->status;
}

void
rec_thread_table_finish(struct rec_thread_table *thread_table)
{
	/* What was found for the last thread mostly holds for the next. */
	uint32_t tgid = 0;
	bool survives = false;

	for (size_t i = thread_table->count; i-- > 0;) {
		struct rec_thread *const thread = &thread_table->threads[i];

		if (thread->state == REC_SPAWNED && rec_is_dead(thread->tid))
			thread->state = REC_KILLED;
		if (thread->state == REC_KILLED && thread->tgid != tgid) {
			tgid = thread->tgid;
			survives = has_survivor(thread_table, tgid);
		}
		if (thread->state == REC_KILLED && !survives) {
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
