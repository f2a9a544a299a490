/* A live process, through /proc. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "heap/sources/memory.h"
#include "heap/sources/readers.h"
#include "heap/sources/threads.h"

static void
read_target(struct heap_space *space)
{
	const int program = proc_open(space->process->pid, "exe");
	char header[sizeof(Elf64_Ehdr)];

	if (program < 0)
		return;
	if (read(program, header, sizeof(header)) == sizeof(header))
		(void)heap_set_target(space, (struct text){ header, sizeof(header) });
	(void)close(program);
}

static bool
read_map(struct heap_space *space, const char *entry)
{
	AUTO_FREE char *const path = proc_path(space->process->pid, entry);
	const bool is_open = mapped_file_open(&space->file, path, space->report);

	if (is_open && space->file.size == 0)
		return heap_space_refuse(
			space, "has no memory: it has ended, or is a kernel thread");
	if (is_open)
		heap_add_maps(space, mapped_file_text(&space->file), 1);
	for (size_t i = 0; i < space->regions.count; i++) {
		if (text_is(space->regions.at[i].name, "[stack]"))
			space->in_main_stack = space->regions.at[i].start;
		if (text_is(space->regions.at[i].name, "[vdso]"))
			space->vdso = space->regions.at[i].start;
	}
	return is_open;
}

static bool
check_stopped(struct heap_space *space, const char *pid)
{
	return heap_threads_are_stopped(space->process->pid) ||
		heap_space_refuse(space,
			"is running; stop it with kill -STOP %s, or take a core with gcore %s", pid,
			pid);
}

bool
heap_process_open(struct heap_space *space, const char *pid, unsigned needs)
{
	struct heap_process *const process = allocate(1, sizeof(*process));
	const bool is_snapshot = needs & HEAP_NEED_SNAPSHOT;
	const bool must_be_still = needs & (HEAP_NEED_SNAPSHOT | HEAP_NEED_REGISTERS);

	space->source = HEAP_PROCESS;
	space->process = process;
	*process = (struct heap_process){ heap_threads_find_living(pid_of_text(text_of(pid))), -1,
		.memory = -1 };
	if (proc_stat(process->pid).state == 'X')
		return heap_space_refuse(space, "there is no such process or file");
	if ((must_be_still && !check_stopped(space, pid)) ||
		!read_map(space, needs & HEAP_NEED_USAGE ? "smaps" : "maps"))
		return false;
	read_target(space);
	process->page_map = proc_open(process->pid, "pagemap");
	process->memory = proc_open(process->pid, "mem");
	if (process->memory < 0)
		return !must_be_still ||
			heap_space_refuse(space, "cannot read its memory: %s", strerror(errno));
	heap_process_add_extents(space, is_snapshot);
	/* Someone may have let it go on while it was copied. */
	if (is_snapshot && !check_stopped(space, pid))
		return false;
	if (needs & HEAP_NEED_REGISTERS)
		heap_threads_read_registers(space);
	return true;
}

void
heap_process_close(struct heap_space *space)
{
	if (space->process == nullptr)
		return;
	arena_free(&space->process->copies);
	if (space->process->page_map >= 0)
		(void)close(space->process->page_map);
	if (space->process->memory >= 0)
		(void)close(space->process->memory);

	free(space->process);
}
