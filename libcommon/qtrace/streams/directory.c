/* Find a trace's directory from the path that the user gave. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "qtrace/streams/stream.h"

/* The prefix for the streams' names, for free(), or NULL after reporting why there is none. */
static char *
find_directory(const char *path, struct report *report)
{
	const char *const slash = strrchr(path, '/');
	const char *const base = slash != NULL ? slash + 1 : path;
	char *const file = input_companion(path);
	struct stat info;
	const int error = stat(file, &info) == 0 ? 0 : errno;

	free(file);
	if (error != 0 && strcmp(path, "-") != 0)
		report_add(report, STATUS_FAILED, "%s: %s", path, strerror(error));
	else if (error == 0 && S_ISDIR(info.st_mode))
		return format_string("%s%s", path, *base != '\0' ? "/" : "");
	else if (text_starts(text_of(base), "qtrace."))
		return format_string("%.*s", (int)(base - path), path);
	else
		report_add(report, STATUS_FAILED,
			"%s: not a trace; give the directory that holds qtrace.bb and the other streams",
			path);
	return NULL;
}

static struct qt_trace *
new_trace(char *directory, struct report *report, bool wants_checksums)
{
	struct qt_trace *const trace = allocate(1, sizeof(*trace));

	trace->directory = directory;
	trace->report = report;
	trace->wants_checksums = wants_checksums;
	return trace;
}

struct qt_trace *
qt_open(const char *path, struct report *report)
{
	char *const directory = find_directory(path, report);

	return directory != NULL ? new_trace(directory, report, false) : NULL;
}

struct qt_trace *
qt_reopen_for_checksums(const struct qt_trace *original, struct report *report)
{
	return new_trace(format_string("%s", original->directory), report, true);
}

void
qt_close(struct qt_trace *trace)
{
	if (trace == NULL)
		return;
	free(trace->directory);
	free(trace->code_path);
	free(trace->code);
	free(trace);
}

const struct qt_target *
qt_target(const struct qt_trace *trace)
{
	(void)trace;
	return &qt_target_arm;
}
