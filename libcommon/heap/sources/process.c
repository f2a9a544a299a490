/* A live process, through /proc. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "heap/sources/source.h"
#include "heap/sources/threads.h"

struct heap_process {
	char *directory;
	int page_map;
	int memory; /* -1 without the right to trace the process */
};

const char *
heap_process_directory(const struct heap_process *process)
{
	return process->directory;
}

static int
open_entry(const struct heap_process *process, const char *entry)
{
	char *const path = format_string("%s/%s", process->directory, entry);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	return fd;
}

static size_t
read_at(int fd, uint64_t offset, void *to, size_t size)
{
	size_t done = 0;

	for (ssize_t got; done < size && offset + size <= INT64_MAX; done += (size_t)got)
		if ((got = pread(fd, (char *)to + done, size - done, (off_t)(offset + done))) <= 0)
			break;
	return done;
}

size_t
heap_process_read(const struct heap_process *process, uint64_t address, void *to, size_t size)
{
	return read_at(process->memory, address, to, size);
}

/* Reading a device's memory could disturb it, and the kernel does not give out [vvar]. */
static bool
can_be_read(const struct sym_region *region)
{
	const struct text name = region->name;

	return region->perms[0] == 'r' && region->end <= INT64_MAX && !text_starts(name, "[vvar") &&
		(!text_starts(name, "/dev/") || text_starts(name, "/dev/shm/") ||
			text_starts(name, "/dev/zero"));
}

/* From a page's entry in the page map: whether it is in memory or in swap, and is no guard. */
static bool
has_content(uint64_t entry)
{
	enum { GUARD_BIT = 58, SWAPPED_BIT = 62 };

	return entry >> SWAPPED_BIT != 0 && !(entry >> GUARD_BIT & 1);
}

/* Copy anonymous memory but for the pages that are still zeros. Returns how far it got. */
static size_t
copy_used_pages(const struct heap_process *process, uint64_t start, char *to, size_t size)
{
	enum { PAGES_AT_ONCE = 4096 };
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	uint64_t entries[PAGES_AT_ONCE];

	for (size_t done = 0; done < size; done += PAGES_AT_ONCE * page) {
		const size_t count = (size_t)min_u64((size - done) / page, PAGES_AT_ONCE);
		const size_t entries_size = count * sizeof(*entries);

		if (read_at(process->page_map, (start + done) / page * sizeof(*entries), entries,
			    entries_size) < entries_size)
			return done +
				heap_process_read(process, start + done, to + done, size - done);
		for (size_t first = 0, end = 0; first < count; first = ++end) {
			while (end < count && has_content(entries[end]))
				end++;

			const size_t at = done + first * page;
			const size_t length = (end - first) * page;

			if (heap_process_read(process, start + at, to + at, length) < length)
				return at;
		}
	}
	return size;
}

/* The copy takes memory only for pages that are written. A file may end before its mapping does. */
static struct heap_extent
copy_region(struct heap_space *space, const struct sym_region *region)
{
	const size_t size = (size_t)(region->end - region->start);
	char *const copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (copy == MAP_FAILED)
		out_of_memory();

	const bool is_anonymous = !region_is_file(region) && region->perms[3] == 'p';
	const size_t got = is_anonymous ?
		copy_used_pages(space->process, region->start, copy, size) :
		heap_process_read(space->process, region->start, copy, size);

	if (got < size)
		pages_free(copy + got, size - got);
	if (got < size && is_anonymous && !space->is_damaged)
		heap_space_damage(
			space, "its memory at %#" PRIx64 " cannot be read", region->start + got);
	return (struct heap_extent){ region->start, got, got > 0 ? copy : NULL };
}

/* A shared file may be huge, and no pointer to this heap is of use to those who share it. */
static bool
is_worth_a_copy(const struct heap_space *space, const struct sym_region *region)
{
	return heap_region_was_writable(space, region) &&
		(region->perms[3] == 'p' || !region_is_file(region) ||
			text_ends(region->name, " (deleted)"));
}

static void
add_extents(struct heap_space *space, bool is_snapshot)
{
	for (size_t i = 0; i < space->region_count; i++) {
		const struct sym_region *const region = &space->regions[i];
		struct heap_extent extent = { region->start, region->end - region->start, NULL };

		if (text_is(region->name, "[stack]"))
			space->in_main_stack = region->start;
		if (!can_be_read(region))
			continue;
		if (is_snapshot && is_worth_a_copy(space, region))
			extent = copy_region(space, region);
		heap_add_extent(space, extent);
	}
}

static void
read_target(struct heap_space *space)
{
	const int program = open_entry(space->process, "exe");
	char header[sizeof(Elf64_Ehdr)];

	if (program < 0)
		return;
	(void)heap_set_target(
		space, (struct text){ header, read_at(program, 0, header, sizeof(header)) });
	(void)close(program);
}

static bool
read_map(struct heap_space *space, const char *entry)
{
	char *const path = format_string("%s/%s", space->process->directory, entry);
	const bool is_open = image_open(&space->image, path, space->report);

	free(path);
	if (is_open && space->image.size == 0)
		return heap_space_refuse(
			space, "has no memory: it has ended, or is a kernel thread");
	if (is_open)
		heap_add_maps(space, image_text(&space->image), 1);
	return is_open;
}

static bool
check_stopped(struct heap_space *space, const char *pid)
{
	return heap_threads_are_stopped(space->process->directory) ||
		heap_space_refuse(space,
			"is running; stop it with kill -STOP %s, or take a core with gcore %s", pid,
			pid);
}

bool
heap_process_open(struct heap_space *space, const char *pid, unsigned needs)
{
	struct heap_process *const process = allocate(1, sizeof(*process));
	const bool is_snapshot = needs & HEAP_NEED_SNAPSHOT;

	space->source = HEAP_PROCESS;
	space->process = process;
	*process = (struct heap_process){ format_string("/proc/%s", pid), -1, -1 };
	if (access(process->directory, F_OK) != 0)
		return heap_space_refuse(space, "there is no such process or file");
	if ((is_snapshot && !check_stopped(space, pid)) ||
		!read_map(space, needs & HEAP_NEED_USAGE ? "smaps" : "maps"))
		return false;
	read_target(space);
	process->page_map = open_entry(process, "pagemap");
	process->memory = open_entry(process, "mem");
	if (process->memory < 0)
		return !is_snapshot ||
			heap_space_refuse(space, "cannot read its memory: %s", strerror(errno));
	add_extents(space, is_snapshot);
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
	if (space->process == NULL)
		return;
	for (size_t i = 0; i < space->extent_count; i++)
		pages_free((char *)space->extents[i].bytes, (size_t)space->extents[i].size);
	if (space->process->page_map >= 0)
		(void)close(space->process->page_map);
	if (space->process->memory >= 0)
		(void)close(space->process->memory);
	free(space->process->directory);
	free(space->process);
}
