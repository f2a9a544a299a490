/* The storage of the emulator: a directory with a file for each stream, plain or compressed. */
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

/* For free(). */
static char *
stream_path(const struct qt_trace *trace, enum qt_stream stream)
{
	const char *const directory = trace->stored;
	char *const plain = format_string("%sqtrace.%s", directory, qt_stream_name(stream));
	char *const path = input_companion(plain);

	free(plain);
	return path;
}

static bool
has_stream(const struct qt_trace *trace, enum qt_stream stream)
{
	char *const path = stream_path(trace, stream);
	const bool exists = access(path, F_OK) == 0;

	free(path);
	return exists;
}

static bool
open_stream(const struct qt_trace *trace, enum qt_stream stream, struct cursor *cursor)
{
	char *const path = stream_path(trace, stream);
	const bool opened = cursor_open(cursor, path, trace->report);

	free(path);
	return opened;
}

static void
close_directory(struct qt_trace *trace)
{
	free(trace->stored);
}

bool
qt_directory_open(struct qt_trace *trace)
{
	static const struct qt_storage storage = {
		.close = close_directory,
		.has_stream = has_stream,
		.open_stream = open_stream,
		.load_code = qt_decode_code,
		.open_starts = qt_decode_starts,
		.open_stamps = qt_decode_stamps,
	};

	trace->storage = &storage;
	trace->target = &qt_target_arm;
	trace->stored = find_directory(trace->path, trace->report);
	return trace->stored != NULL;
}
