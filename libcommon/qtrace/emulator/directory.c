/* The storage of the emulator: a directory with a file for each stream, plain or compressed. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "qtrace/emulator/bb.h"
#include "qtrace/emulator/directory.h"

static bool
names_directory(const char *path)
{
	struct stat info;

	return strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool
qt_is_directory(const char *path)
{
	const struct text base = path_base(text_of(path));

	return names_directory(path) ||
		(text_starts(base, "qtrace.") && text_find(base, ".qtz") == nullptr);
}

/* The prefix for the streams' names, for free(), or NULL after reporting why there is none. */
static char *
find_directory(const char *path, struct report *report)
{
	const struct text base = path_base(text_of(path));
	AUTO_FREE char *const file = input_companion(path);
	const int error = access(file, F_OK) == 0 ? 0 : errno;

	if (error != 0) {
		report_add(report, STATUS_FAILED, "%s: %s", path, strerror(error));
		return nullptr;
	}
	if (names_directory(path))
		return format_string("%s%s", path, base.length > 0 ? "/" : "");
	return format_string("%.*s", (int)(base.bytes - path), path);
}

/* For free(). */
static char *
stream_path(const struct qt_trace *trace, enum qt_stream stream)
{
	const char *const directory = trace->stored;
	AUTO_FREE char *const plain = format_string(
		"%sqtrace.%s", directory, qt_stream_name(stream));
	char *const path = input_companion(plain);

	return path;
}

static bool
has_stream(const struct qt_trace *trace, enum qt_stream stream)
{
	AUTO_FREE char *const path = stream_path(trace, stream);
	const bool exists = access(path, F_OK) == 0;

	return exists;
}

static bool
open_stream(const struct qt_trace *trace, enum qt_stream stream, struct cursor *cursor)
{
	AUTO_FREE char *const path = stream_path(trace, stream);
	const bool opened = cursor_open(cursor, path, trace->report);

	return opened;
}

/* There is no index, so this reads all the runs. */
static uint64_t
find_end(struct qt_trace *trace)
{
	struct report ignored = {};
	struct qt_trace *const again = qt_reopen(trace, &ignored);
	struct qt_runs *const runs = again != nullptr ? qt_runs_open(again) : nullptr;
	const struct qt_run_chunk *chunk;
	uint64_t end = 0;

	while (runs != nullptr && (chunk = qt_runs_next(runs)) != nullptr)
		end = chunk->horizon + 1;
	qt_runs_close(runs);
	qt_close(again);
	report_free(&ignored);
	return end;
}

static bool
reopen(struct qt_trace *trace, const struct qt_trace *original)
{
	(void)original;
	return qt_directory_open(trace);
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
		.reopen = reopen,
		.close = close_directory,
		.find_end = find_end,
		.has_stream = has_stream,
		.open_stream = open_stream,
		.load_code = qt_decode_code,
		.open_block_times = qt_decode_starts,
		.open_timestamps = qt_decode_timestamps,
		.open_events = qt_decode_events,
		.open_raw_exceptions = qt_decode_raw_exceptions,
		.open_calls = qt_decode_calls,
	};

	trace->storage = &storage;
	trace->target = &qt_target_arm;
	trace->stored = find_directory(trace->path, trace->report);
	return trace->stored != nullptr;
}
