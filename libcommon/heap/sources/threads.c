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

/*
 * "ID (NAME) STATE ...", where the name may hold anything. A thread that has gone counts as dead.
 */
static struct task
read_task(const char *path)
{
	FILE *const file = fopen(path, "re");
	char text[128] = "";

	if (file != nullptr) {
		text[fread(text, 1, sizeof(text) - 2, file)] = '\0';
		(void)fclose(file);
	}

	const char *const name_end = strrchr(text, ')');

	if (name_end == nullptr || name_end[1] == '\0')
		return (struct task){ 0, 'X' };
	return (struct task){ (pid_t)strtol(text, nullptr, 10), name_end[2] };
}

/* Whether a test holds for every thread that is alive. */
static bool
all_tasks(const char *directory, bool (*test)(void *argument, struct task), void *argument)
{
	char *const pattern = format_string("%s/task/*/stat", directory);
	glob_t found = {};
	bool holds = glob(pattern, 0, nullptr, &found) == 0;

	for (size_t i = 0; holds && i < found.gl_pathc; i++) {
		const struct task task = read_task(found.gl_pathv[i]);

		holds = task.state == 'Z' || task.state == 'X' || test(argument, task);
	}
	globfree(&found);
	free(pattern);
	return holds;
}

static bool
take_first(void *id, struct task task)
{
	*(pid_t *)id = task.id;
	return false;
}

/* A main thread that has left has no memory to show, but every other has a directory of its own. */
char *
heap_threads_directory(const char *pid)
{
	char *const directory = format_string("/proc/%s", pid);
	char *const status = format_string("%s/stat", directory);
	pid_t id = 0;

	if (read_task(status).state == 'Z')
		(void)all_tasks(directory, take_first, &id);
	free(status);
	if (id == 0)
		return directory;
	free(directory);
	return format_string("/proc/%d", id);
}

static bool
is_stopped(void *unused, struct task task)
{
	(void)unused;
	return task.state == 'T' || task.state == 't';
}

/* A thread must run to stop: both just after the signal, and after its registers were read. */
bool
heap_threads_are_stopped(const char *directory)
{
	constexpr int TRIES = 50;
	const struct timespec pause = { .tv_nsec = 10000000 };

	for (int i = 0; i < TRIES; i++) {
		if (all_tasks(directory, is_stopped, nullptr))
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
		heap_add_thread(space, (struct text){ room.iov_base, room.iov_len });
	return is_read;
}

void
heap_threads_read_registers(struct heap_space *space)
{
	const char *const directory = space->process->directory;

	if (!all_tasks(directory, add_thread, space)) {
		space->thread_count = 0;
		report_add(space->report, STATUS_OK,
			"%s: cannot read its registers (%s), so not all roots are known; take a core",
			space->name, strerror(errno));
	}
	(void)heap_threads_are_stopped(directory);
}
