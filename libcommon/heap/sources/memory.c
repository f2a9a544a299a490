/*
 * To read a page is to bring it into the process, so a snapshot takes only those that the page map
 * shows to be there already.
 */
#include "heap/sources/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heap/sources/holes.h"
#include "heap/sources/source.h"

constexpr int PAGES_AT_ONCE = 4096;
constexpr size_t GUARD_LIMIT = 1 << 20;
constexpr uint64_t SHARED_LIMIT = 1 << 30;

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
may_be_read(const struct sym_region *region)
{
	const struct text name = region->name;

	return region->end <= INT64_MAX && !text_starts(name, "[vvar") &&
		(!text_starts(name, "/dev/") || text_starts(name, "/dev/shm/") ||
			text_starts(name, "/dev/zero"));
}

static bool
starts_as_zeros(const struct sym_region *region)
{
	return !region_is_file(region) && region->perms[3] == 'p' &&
		!text_is(region->name, "[vdso]");
}

/* A program may protect pages of an allocation, but a large closed region is a reserve. */
static bool
is_worth_a_copy(const struct heap_space *space, const struct sym_region *region)
{
	if (starts_as_zeros(region))
		return region->perms[0] == 'r' || region->end - region->start <= GUARD_LIMIT;
	return region->perms[0] == 'r' && heap_region_was_writable(space, region);
}

/* From its entry in the page map. In a private mapping, a page that is still the file's is not. */
static bool
may_be_written(uint64_t entry)
{
	constexpr int GUARD_BIT = 58;
	constexpr int FILE_BIT = 61;
	constexpr int SWAPPED_BIT = 62;
	constexpr int PRESENT_BIT = 63;

	return (entry >> PRESENT_BIT & 1 || entry >> SWAPPED_BIT & 1) &&
		!(entry >> GUARD_BIT & 1) && !(entry >> FILE_BIT & 1);
}

/* A file may end before its mapping does, and a kernel may keep closed pages closed. */
static void
add_run(struct heap_space *space, const struct sym_region *region, struct range run,
	bool is_written)
{
	struct heap_extent extent = { run.from, run.to - run.from,
		.is_zeros = !is_written && starts_as_zeros(region) };

	if (is_written) {
		char *const copy = arena_allocate(&space->process->copies, (size_t)extent.size);

		extent.bytes = copy;
		extent.size = heap_process_read(
			space->process, run.from, copy, (size_t)extent.size);
	}
	if (extent.size < run.to - run.from && starts_as_zeros(region) &&
		region_is_writable(region) && !space->is_damaged)
		heap_space_damage(
			space, "its memory at %#" PRIx64 " cannot be read", run.from + extent.size);
	heap_add_extent(space, extent);
}

/* Where there is no page map, every page is copied. */
static void
copy_region(struct heap_space *space, const struct sym_region *region)
{
	const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t entries[PAGES_AT_ONCE];
	struct range run = { region->start, region->start };
	bool run_is_written = false;

	while (run.to < region->end) {
		const size_t count = (size_t)min_u64((region->end - run.to) / page, PAGES_AT_ONCE);
		const size_t got = read_at(space->process->page_map,
			run.to / page * sizeof(*entries), entries, count * sizeof(*entries));

		for (size_t i = 0; i < count; i++, run.to += page) {
			const bool is_written = i >= got / sizeof(*entries) ||
				may_be_written(entries[i]);

			if (is_written == run_is_written)
				continue;
			add_run(space, region, run, run_is_written);
			run.from = run.to;
			run_is_written = is_written;
		}
	}
	add_run(space, region, run, run_is_written);
}

/* Returns -1 unless it is the very file, and holds little enough to be copied. */
static int
open_shared(const char *path, const struct sym_region *region)
{
	const int fd = heap_file_stamp(path).inode == region->inode ?
		open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) :
		-1;
	struct stat status;

	if (fd < 0 ||
		(fstat(fd, &status) == 0 &&
			min_u64((uint64_t)status.st_blocks * S_BLKSIZE,
				region->end - region->start) <= SHARED_LIMIT))
		return fd;
	(void)close(fd);
	return -1;
}

/*
 * Shared pages may have been written before a fork, or have left the process since, so the page
 * map does not tell. They are read from their file. Returns false if that cannot be done.
 */
static bool
copy_shared(struct heap_space *space, const struct sym_region *region)
{
	const pid_t pid = space->process->pid;
	AUTO_FREE char *const link = proc_mapped_file(pid, region_range(region), region->inode);
	AUTO_FREE char *const root = proc_path(pid, "root");
	AUTO_FREE char *const path = format_string(
		"%s%.*s", root, (int)region->name.length, region->name.bytes);
	const uint64_t size = region->end - region->start;
	int fd = open_shared(link, region);

	if (fd < 0 && (fd = open_shared(path, region)) < 0)
		return false;
	for (uint64_t done = 0; done < size;) {
		const uint64_t first = region->file_offset;
		const struct range hole = heap_hole_from(fd, first + done, first + size);
		const uint64_t length = min_u64(hole.from - first, size) - done;
		char *const copy = arena_allocate(&space->process->copies, (size_t)length);
		const size_t got = read_at(fd, first + done, copy, (size_t)length);
		const uint64_t end = min_u64(hole.to - first, size);

		heap_add_extent(
			space, (struct heap_extent){ region->start + done, got, .bytes = copy });
		heap_add_extent(space,
			(struct heap_extent){
				region->start + done + got, end - done - got, .is_zeros = true });
		done = end;
	}
	(void)close(fd);
	return true;
}

void
heap_process_add_extents(struct heap_space *space, bool is_snapshot)
{
	for (size_t i = 0; i < space->regions.count; i++) {
		const struct sym_region *const region = &space->regions.at[i];

		if (!may_be_read(region))
			continue;

		const bool is_wanted = is_snapshot && is_worth_a_copy(space, region);

		if (is_wanted && region->perms[3] == 'p')
			copy_region(space, region);
		else if (is_wanted && region_is_writable(region) && region_is_file(region) &&
			(space->needs & HEAP_NEED_REGISTERS) && copy_shared(space, region))
			continue;
		else if (region->perms[0] == 'r')
			heap_add_extent(space,
				(struct heap_extent){
					region->start, .size = region->end - region->start });
	}
}
