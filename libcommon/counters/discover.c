#include "counters/discover.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

#include "base/table.h"
#include "counters/open_files.h"
#include "counters/process.h"

struct surveyor {
	source_visitor *visit;
	void *argument;
	struct table seen; /* by device and inode */
};

/* Returns false if the file had been seen. */
static bool
see(struct surveyor *surveyor, const struct stat *info)
{
	const uint64_t key[] = { info->st_dev, info->st_ino };
	const size_t before = surveyor->seen.count;

	(void)table_intern(&surveyor->seen, (struct text){ (const char *)key, sizeof(key) });
	return surveyor->seen.count > before;
}

/* The file's own path if that leads to it from here too, else the way through /proc. */
static const char *
plainest_path(const struct holding *holding, char resolved[PATH_MAX])
{
	struct stat info;

	return realpath(holding->path, resolved) != nullptr && stat(resolved, &info) == 0 &&
			is_same_file(&info, &holding->info) ?
		resolved :
		holding->path;
}

/* A file of /proc/PID, with spaces for its NULs and newlines. */
static struct text
read_words(pid_t pid, const char *file, struct buffer *words)
{
	if (!process_read(pid, file, words))
		return (struct text){};
	for (size_t i = 0; i < words->length; i++)
		if (words->bytes[i] == '\0' || words->bytes[i] == '\n')
			words->bytes[i] = ' ';
	return text_trim(buffer_text(words));
}

/* The report is for a process that has none, or NULL. */
static void
survey_process(struct surveyor *surveyor, pid_t pid, struct report *report)
{
	struct holdings holdings = {};
	struct buffer name = {};
	struct buffer command = {};
	char resolved[PATH_MAX];

	holdings_of_process(&holdings, pid, HOLDINGS_ALL);
	if (holdings.count == 0 && report != nullptr)
		holdings_report_none(&holdings, pid, report);
	for (size_t i = 0; i < holdings.count; i++) {
		const struct holding *const holding = &holdings.items[i];

		/* A monitor such as jstat is no source, unless nothing else leads to its file. */
		if (holding->grip == GRIP_READER && holding->info.st_nlink > 0 && report == nullptr)
			continue;
		(void)see(surveyor, &holding->info);
		surveyor->visit(surveyor->argument,
			&(struct found_source){ (uint64_t)pid, holding->family,
				plainest_path(holding, resolved), holding->name,
				read_words(pid, "comm", &name),
				read_words(pid, "cmdline", &command) });
	}
	buffer_free(&name);
	buffer_free(&command);
	holdings_free(&holdings);
}

static void
survey_machine(struct surveyor *surveyor)
{
	DIR *const processes = opendir("/proc");
	struct holdings left = {};

	for (const struct dirent *entry;
		processes != nullptr && (entry = readdir(processes)) != nullptr;) {
		const pid_t pid = pid_of_text(text_of(entry->d_name));

		if (pid != 0)
			survey_process(surveyor, pid, nullptr);
	}
	if (processes != nullptr)
		(void)closedir(processes);

	holdings_of_glob(&left, "/tmp/hsperfdata_*/*", 0);
	holdings_of_glob(&left, "/dev/shm/*", 0);
	for (size_t i = 0; i < left.count; i++)
		if (see(surveyor, &left.items[i].info))
			surveyor->visit(surveyor->argument,
				&(struct found_source){ NUMBER_NONE, left.items[i].family,
					left.items[i].path, left.items[i].name, text_of(""),
					text_of("") });
	holdings_free(&left);
}

void
survey(const char *const pids[], size_t count, source_visitor *visit, void *argument,
	struct report *report)
{
	struct surveyor surveyor = { .visit = visit, .argument = argument };

	table_init(&surveyor.seen, 0);
	if (count == 0)
		survey_machine(&surveyor);
	for (size_t i = 0; i < count; i++) {
		const pid_t pid = pid_of_text(text_of(pids[i]));

		if (pid != 0)
			survey_process(&surveyor, pid, report);
		else
			report_add(report, STATUS_FAILED, "%s: -l takes only pids", pids[i]);
	}
	table_free(&surveyor.seen);
}
