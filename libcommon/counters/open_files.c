#include "counters/open_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "counters/formats/family.h"
#include "counters/process.h"
#include "sym/proc_maps.h"

struct mapping_scan {
	struct open_files *open_files;
	pid_t pid;
};

static void
note_failure(struct open_files *open_files)
{
	open_files->was_denied |= errno == EACCES || errno == EPERM;
}

static bool
open_files_have(const struct open_files *open_files, const struct stat *info)
{
	for (size_t i = 0; i < open_files->items.count; i++)
		if (is_same_file(&open_files->items.at[i].info, info))
			return true;
	return false;
}

/* To read a device or a file of /proc can have effects, so only plain files with bytes are read. */
static const struct counter_family *
peek(struct open_files *open_files, const char *path, const struct stat *info)
{
	char magic[MAGIC_SIZE];

	if (!S_ISREG(info->st_mode) || info->st_size < MAGIC_SIZE ||
		open_files_have(open_files, info))
		return nullptr;

	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (fd < 0) {
		note_failure(open_files);
		return nullptr;
	}

	const bool has_magic = read(fd, magic, sizeof(magic)) == MAGIC_SIZE;

	(void)close(fd);
	return has_magic ? counter_family_of((struct text){ magic, sizeof(magic) }) : nullptr;
}

/* Add a file if it has counters. Returns false if the path does not lead to it. */
static bool
consider(struct open_files *open_files, const char *path, struct text name, bool is_written)
{
	struct open_file open_file = { .access_mode = is_written ? ACCESS_WRITER : ACCESS_READER };

	if (text_starts(name, "/sys/"))
		return true;
	if (stat(path, &open_file.info) != 0) {
		note_failure(open_files);
		return false;
	}

	const struct counter_family *const family = peek(open_files, path, &open_file.info);

	if (family == nullptr)
		return true;
	if (is_written && family == &family_pma && text_find(name, ".pma") == nullptr)
		open_file.access_mode = ACCESS_SEGMENT;
	open_file.family = family->name;
	open_file.path = format_string("%s", path);
	open_file.name = format_string("%.*s", TEXT_FORMAT(name));
	vec_push(&open_files->items, open_file);
	return true;
}

/* Through the process's own root, as it may be in a container.  */
static void
consider_mapping(void *argument, const struct sym_region *region)
{
	const struct mapping_scan *const scan = argument;

	if (region->file_offset != 0)
		return;

	AUTO_FREE char *const by_name = format_string(
		"/proc/%d/root%.*s", scan->pid, TEXT_FORMAT(region->name));

	const bool is_written = region->perms[1] == 'w';
	struct stat info;

	/* A later mount may have put another file under the name. */
	if (text_ends(region->name, " (deleted)") ||
		(stat(by_name, &info) == 0 && info.st_ino != region->inode) ||
		!consider(scan->open_files, by_name, region->name, is_written)) {
		AUTO_FREE char *const by_range = proc_mapped_file(
			scan->pid, (struct range){ region->start, region->end }, region->inode);

		(void)consider(scan->open_files, by_range, region->name, is_written);
	}
}

/* A JVM has hundreds of mappings, so only the lines with these permissions are parsed. */
static void
scan_mappings(struct open_files *open_files, pid_t pid, struct text maps, const char *perms)
{
	struct report ignored = {};
	struct text line;

	while (text_split(&maps, '\n', &line) && maps.bytes != nullptr)
		if (text_find(line, perms) != nullptr)
			(void)sym_proc_maps_read((struct text){ line.bytes, line.length + 1 },
				(struct sym_origin){ "maps", 1, &ignored }, consider_mapping,
				&(struct mapping_scan){ open_files, pid });
	report_free(&ignored);
}

/* Call globfree whatever the count. */
static size_t
expand(glob_t *paths, const char *pattern)
{
	return glob(pattern, 0, nullptr, paths) == 0 ? paths->gl_pathc : 0;
}

static void
scan_descriptors(struct open_files *open_files, pid_t pid)
{
	AUTO_FREE char *const pattern = proc_path(pid, "fd/*");
	glob_t links = {};

	for (size_t i = 0, count = expand(&links, pattern); i < count; i++) {
		char name[PATH_MAX];
		const ssize_t length = readlink(links.gl_pathv[i], name, sizeof(name));
		struct stat link;

		if (length > 0 && name[0] == '/' && lstat(links.gl_pathv[i], &link) == 0)
			(void)consider(open_files, links.gl_pathv[i],
				(struct text){ name, (size_t)length },
				(link.st_mode & S_IWUSR) != 0);
	}
	globfree(&links);
}

void
open_files_of_glob(struct open_files *open_files, const char *pattern, uint64_t since)
{
	glob_t paths = {};

	for (size_t i = 0, count = expand(&paths, pattern); i < count; i++) {
		const char *const path = paths.gl_pathv[i];
		struct stat info;

		if (stat(path, &info) == 0 && microseconds_of(info.st_mtim) >= since)
			(void)consider(open_files, path, text_of(path), true);
	}
	globfree(&paths);
}

static void
drop(struct open_file *open_file)
{
	free(open_file->path);
	free(open_file->name);
}

/*
 * A JVM with capabilities hides its mappings, but its file is in the usual place. One that is older
 * than the process was left by a killed JVM that had the same pid, and one that has another owner
 * or that another process has locked is of a JVM with that pid in another container.
 */
static void
try_usual_place(struct open_files *open_files, pid_t pid)
{
	const uint64_t age = proc_age(pid);

	if (age == NUMBER_UNKNOWN || proc_own_pid(pid) != pid)
		return;

	AUTO_FREE char *const pattern = format_string("/tmp/hsperfdata_*/%d", pid);
	size_t kept = 0;

	/* The age is in coarse ticks. */
	open_files_of_glob(
		open_files, pattern, clock_microseconds(CLOCK_REALTIME) - age - MICROSECONDS);
	for (size_t i = 0; i < open_files->items.count; i++)
		if (process_may_own(pid, &open_files->items.at[i].info))
			open_files->items.at[kept++] = open_files->items.at[i];
		else
			drop(&open_files->items.at[i]);
	open_files->items.count = kept;
}

static enum access_mode
strongest_access(const struct open_files *open_files)
{
	enum access_mode strongest = ACCESS_READER;

	for (size_t i = 0; i < open_files->items.count; i++)
		if (open_files->items.at[i].access_mode > strongest)
			strongest = open_files->items.at[i].access_mode;
	return strongest;
}

static void
keep_strongest(struct open_files *open_files)
{
	const enum access_mode strongest = strongest_access(open_files);
	size_t kept = 0;

	for (size_t i = 0; i < open_files->items.count; i++)
		if (open_files->items.at[i].access_mode == strongest)
			open_files->items.at[kept++] = open_files->items.at[i];
		else
			drop(&open_files->items.at[i]);
	open_files->items.count = kept;
}

void
open_files_of_process(struct open_files *open_files, pid_t pid, enum open_files_scope scope)
{
	AUTO_BUFFER struct buffer maps = {};
	const bool has_maps = proc_read(pid, "maps", &maps);

	if (has_maps)
		scan_mappings(open_files, pid, buffer_text(&maps), " rw-s ");
	else
		note_failure(open_files);
	if (has_maps && (scope == OPEN_FILES_ALL || strongest_access(open_files) < ACCESS_WRITER)) {
		scan_descriptors(open_files, pid);
		scan_mappings(open_files, pid, buffer_text(&maps), " r--s ");
	}
	if (!has_maps)
		try_usual_place(open_files, pid);
	if (scope == OPEN_FILES_OWN)
		keep_strongest(open_files);
}

void
open_files_report_none(const struct open_files *open_files, pid_t pid, struct report *report)
{
	if (!proc_is_alive(pid))
		report_add(report, STATUS_FAILED, "%d: no such process or file", pid);
	else if (open_files->was_denied)
		report_add(report, STATUS_FAILED, "%d: cannot look at all of its files: %s", pid,
			strerror(EACCES));
	else
		report_add(report, STATUS_FAILED,
			"%d: the process has no counter file; a JVM has none with -XX:-UsePerfData "
			"or -XX:+PerfDisableSharedMem",
			pid);
}

void
open_files_free(struct open_files *open_files)
{
	for (size_t i = 0; i < open_files->items.count; i++)
		drop(&open_files->items.at[i]);
	free(open_files->items.at);
	*open_files = (struct open_files){};
}
