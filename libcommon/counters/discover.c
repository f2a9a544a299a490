#include "counters/discover.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

#include "base/table.h"
#include "counters/open_files.h"
#include "counters/process.h"

struct discovery {
	source_visitor *visit;
	void *argument;
	struct table seen; /* by device and inode */
};

/* Returns false if the file had been seen. */
static bool
see(struct discovery *discovery, const struct stat *info)
{
	const uint64_t key[] = { info->st_dev, info->st_ino };
	const size_t before = discovery->seen.count;

	(void)table_intern(&discovery->seen, (struct text){ (const char *)key, sizeof(key) });
	return discovery->seen.count > before;
}

/* The file's own path if that leads to it from here too, else the way through /proc. */
static const char *
plainest_path(const struct open_file *open_file, char resolved[PATH_MAX])
{
	struct stat info;

	return realpath(open_file->path, resolved) != nullptr && stat(resolved, &info) == 0 &&
			is_same_file(&info, &open_file->info) ?
		resolved :
		open_file->path;
}

/* A file of /proc/PID, with spaces for its NULs and newlines. */
static struct text
read_words(pid_t pid, const char *file, struct buffer *words)
{
	if (!proc_read(pid, file, words))
		return (struct text){};
	for (size_t i = 0; i < words->length; i++)
		if (words->bytes[i] == '\0' || words->bytes[i] == '\n')
			words->bytes[i] = ' ';
	return text_trim(buffer_text(words));
}

/* The report is for a process that has none, or NULL. */
static void
discover_in_process(struct discovery *discovery, pid_t pid, struct report *report)
{
	struct open_files open_files = {};
	AUTO_BUFFER struct buffer name = {};
	AUTO_BUFFER struct buffer command = {};
	char resolved[PATH_MAX];

	open_files_of_process(&open_files, pid, OPEN_FILES_ALL);
	if (open_files.items.count == 0 && report != nullptr)
		open_files_report_none(&open_files, pid, report);
	for (size_t i = 0; i < open_files.items.count; i++) {
		const struct open_file *const open_file = &open_files.items.at[i];

		/* A monitor such as jstat is no source, unless nothing else leads to its file. */
		if (open_file->access_mode == ACCESS_READER && open_file->info.st_nlink > 0 &&
			report == nullptr)
			continue;
		(void)see(discovery, &open_file->info);
		discovery->visit(discovery->argument,
			&(struct found_source){ (uint64_t)pid, open_file->family,
				plainest_path(open_file, resolved), open_file->name,
				read_words(pid, "comm", &name),
				read_words(pid, "cmdline", &command) });
	}
	open_files_free(&open_files);
}

static void
discover_on_machine(struct discovery *discovery)
{
	DIR *const processes = opendir("/proc");
	struct open_files left = {};

	for (const struct dirent *entry;
		processes != nullptr && (entry = readdir(processes)) != nullptr;) {
		const pid_t pid = pid_of_text(text_of(entry->d_name));

		if (pid != 0)
			discover_in_process(discovery, pid, nullptr);
	}
	if (processes != nullptr)
		(void)closedir(processes);

	open_files_of_glob(&left, "/tmp/hsperfdata_*/*", 0);
	open_files_of_glob(&left, "/dev/shm/*", 0);
	for (size_t i = 0; i < left.items.count; i++)
		if (see(discovery, &left.items.at[i].info))
			discovery->visit(discovery->argument,
				&(struct found_source){ NUMBER_NONE, left.items.at[i].family,
					left.items.at[i].path, left.items.at[i].name, text_of(""),
					text_of("") });
	open_files_free(&left);
}

void
discover_sources(const char *const pids[], size_t count, source_visitor *visit, void *argument,
	struct report *report)
{
	struct discovery discovery = { .visit = visit, .argument = argument };

	table_init(&discovery.seen, 0);
	if (count == 0)
		discover_on_machine(&discovery);
	for (size_t i = 0; i < count; i++) {
		const pid_t pid = pid_of_text(text_of(pids[i]));

		if (pid != 0)
			discover_in_process(&discovery, pid, report);
		else
			report_add(report, STATUS_FAILED, "%s: -l takes only pids", pids[i]);
	}
	table_free(&discovery.seen);
}
