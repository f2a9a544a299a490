/* From the operands, which are paths or pids, to open sources. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "counters/open_files.h"
#include "counters/process.h"
#include "counters/source.h"

/* In microseconds: how long a process that was just started is given to make its file. */
constexpr int YOUTH = 3000000;
constexpr int YOUTH_PAUSE = 10000;

/* Returns NULL after reporting why not. */
static struct counter_source *
add_file(struct counter_sources *sources, const char *path, const char *name, struct report *report)
{
	struct counter_source source = { .writer = -1 };

	if (!counter_file_open(&source.file, path, report))
		return nullptr;
	source.name = format_string("%s", name);
	/* Versions must differ between sources too. */
	source.history.last_version = (uint64_t)sources->count << 48;
	sources->items = grow(
		sources->items, &sources->capacity, sources->count + 1, sizeof(source));
	sources->items[sources->count] = source;
	return &sources->items[sources->count++];
}

static void
watch_writer(struct counter_source *source, pid_t pid, struct report *report)
{
	source->writer = proc_watch(pid);
	if (source->writer < 0 && errno == ESRCH)
		source->is_finishing = true;
	else if (source->writer < 0)
		report_add(report, STATUS_OK, "%s: cannot watch for the exit of %d: %s",
			source->name, pid, strerror(errno));
}

static bool
is_writer(pid_t pid, const struct counter_file *file)
{
	struct open_files open_files = {};
	bool is_found = false;

	open_files_of_process(&open_files, pid, OPEN_FILES_ALL);
	for (size_t i = 0; i < open_files.items.count; i++)
		is_found |= is_same_file(&open_files.items.at[i].info, &file->info);
	open_files_free(&open_files);
	return is_found;
}

/* A relative path or a link can hide the writer's pid. Under /proc, the link is what has it. */
static const char *
telling_path(const char *path, char resolved[PATH_MAX])
{
	return !text_starts(text_of(path), "/proc/") && realpath(path, resolved) != nullptr ?
		resolved :
		path;
}

static void
add_path(struct counter_sources *sources, const char *path, const struct sampling *sampling,
	struct report *report)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	struct counter_source *const source = add_file(
		sources, path, is_stdin ? "standard input" : path, report);

	if (source == nullptr || is_stdin || source->file.fd < 0)
		return;

	char resolved[PATH_MAX];
	const char *const telling = telling_path(path, resolved);
	const pid_t pid = pid_in_path(telling);

	if (pid != 0 && is_local_jvm_path(telling) && !proc_is_alive(pid)) {
		report_add(report, STATUS_OK, "%s: JVM %d is gone; these are its last values", path,
			pid);
		source->is_finishing = true;
	} else if (pid != 0 && sampling->interval > 0 && is_writer(pid, &source->file)) {
		watch_writer(source, pid, report);
	} else {
		source->path = path;
	}
}

/* Returns false if the process has no counters, and a file has the same name. */
static bool
add_process(struct counter_sources *sources, pid_t pid, const char *operand,
	const struct sampling *sampling, struct report *report)
{
	struct open_files open_files = {};

	open_files_of_process(&open_files, pid, OPEN_FILES_OWN);
	while (open_files.items.count == 0 && sampling->interval > 0 && proc_age(pid) < YOUTH) {
		(void)usleep(YOUTH_PAUSE);
		open_files_of_process(&open_files, pid, OPEN_FILES_OWN);
	}
	for (size_t i = 0; i < open_files.items.count; i++) {
		const char *const path = open_files.items.at[i].path;
		struct counter_source *const source = add_file(
			sources, path, open_files.items.count == 1 ? operand : path, report);

		if (source != nullptr && sampling->interval > 0)
			watch_writer(source, pid, report);
	}

	const bool is_finished_name = open_files.items.count > 0 || access(operand, F_OK) != 0;

	sources->has_process |= open_files.items.count > 0;
	if (is_finished_name && open_files.items.count == 0)
		open_files_report_none(&open_files, pid, report);
	open_files_free(&open_files);
	return is_finished_name;
}

void
counter_sources_add(struct counter_sources *sources, const char *operand,
	const struct sampling *sampling, struct report *report)
{
	const pid_t pid = pid_of_text(text_of(operand));

	if (pid == 0 || !add_process(sources, pid, operand, sampling, report))
		add_path(sources, operand, sampling, report);
}

void
counter_sources_free(struct counter_sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		struct counter_source *const source = &sources->items[i];

		if (source->writer >= 0)
			(void)close(source->writer);
		counter_file_close(&source->file);
		history_free(&source->history);
		free(source->name);
	}
	free(sources->items);
	*sources = (struct counter_sources){};
}
