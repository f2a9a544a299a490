#include "heap/sources/threads.h"

#include <elf.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

#include "base/memory.h"
#include "heap/sources/memory.h"
#include "heap/sources/source.h"

struct task {
	pid_t id;
	char state;
};

/* Whether a test holds for every thread that is alive. */
static bool
all_tasks(pid_t pid, bool (*test)(void *argument, struct task), void *argument)
{
	AUTO_FREE char *const pattern = proc_path(pid, "task/*");
	glob_t found = {};
	bool holds = glob(pattern, 0, nullptr, &found) == 0;

	for (size_t i = 0; holds && i < found.gl_pathc; i++) {
		const pid_t id = pid_of_text(path_base(text_of(found.gl_pathv[i])));
		const struct task task = { id, proc_stat(id).state };

		holds = task.state == 'Z' || task.state == 'X' || test(argument, task);
	}
	globfree(&found);
	return holds;
}

static bool
take_first(void *id, struct task task)
{
	*(pid_t *)id = task.id;
	return false;
}

/* A main thread that has left has no memory to show, but every other has a directory of its own. */
pid_t
heap_threads_find_living(pid_t pid)
{
	if (proc_stat(pid).state == 'Z')
		(void)all_tasks(pid, take_first, &pid);
	return pid;
}

static bool
is_stopped(void *, struct task task)
{

	return task.state == 'T' || task.state == 't';
}

/* A thread must run to stop: both just after the signal, and after its registers were read. */
bool
heap_threads_are_stopped(pid_t pid)
{
	constexpr int TRIES = 50;
	const struct timespec pause = { .tv_nsec = 10000000 };

	for (int i = 0; i < TRIES; i++) {
		if (all_tasks(pid, is_stopped, nullptr))
			return true;
		(void)nanosleep(&pause, nullptr);
	}
	return false;
}

static bool
add_thread(void *space, struct task task)
{
	uint64_t registers[HEAP_REGISTERS_LIMIT];
	struct iovec room = { registers, sizeof(registers) };

	if (ptrace(PTRACE_SEIZE, task.id, nullptr, nullptr) != 0)
		return false;

	const bool is_read = ptrace(PTRACE_INTERRUPT, task.id, nullptr, nullptr) == 0 &&
		waitpid(task.id, nullptr, __WALL) == task.id &&
		ptrace(PTRACE_GETREGSET, task.id, (long)NT_PRSTATUS, &room) == 0;

	(void)ptrace(PTRACE_DETACH, task.id, nullptr, nullptr);
	if (is_read)
		heap_add_thread(
			space, (uint32_t)task.id, (struct text){ room.iov_base, room.iov_len });
	return is_read;
}

void
heap_threads_read_registers(struct heap_space *space)
{
	const pid_t pid = space->process->pid;

	if (!all_tasks(pid, add_thread, space)) {
		space->thread_count = 0;
		report_add(space->report, STATUS_OK,
			"%s: cannot read its registers (%s), so not all roots are known; take a core",
			space->name, strerror(errno));
	}
	(void)heap_threads_are_stopped(pid);
}
