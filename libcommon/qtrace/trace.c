/* Open a trace, and pass the readers' calls on to its storage. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/storage.h"

struct qt_trace *
qt_open(const char *path, struct report *report)
{
	struct qt_trace *const trace = allocate(1, sizeof(*trace));

	trace->path = format_string("%s", path);
	trace->report = report;
	trace->header.version = NUMBER_NONE;
	trace->header.start_microseconds = NUMBER_NONE;
	trace->header.elapsed_microseconds = NUMBER_NONE;
	if (qt_directory_open(trace))
		return trace;
	qt_close(trace);
	return NULL;
}

struct qt_trace *
qt_reopen(const struct qt_trace *original, struct report *report)
{
	return qt_open(original->path, report);
}

void
qt_close(struct qt_trace *trace)
{
	if (trace == NULL)
		return;
	if (trace->storage != NULL)
		trace->storage->close(trace);
	qt_code_free(&trace->code);
	free(trace->path);
	free(trace);
}

const struct qt_target *
qt_target(const struct qt_trace *trace)
{
	return trace->target;
}

const struct qt_header *
qt_header(const struct qt_trace *trace)
{
	return &trace->header;
}

const struct qt_extent *
qt_extent(const struct qt_trace *trace, enum qt_stream stream)
{
	return &trace->extents[stream];
}

struct report *
qt_report(const struct qt_trace *trace)
{
	return trace->report;
}

void
qt_reject(struct qt_trace *trace, enum qt_stream stream, uint64_t time, const char *problem)
{
	char place[32] = "";

	if (time != NUMBER_NONE)
		(void)snprintf(place, sizeof(place), "time %" PRIu64 ": ", time);
	if (!trace->extents[stream].is_damaged)
		report_add(trace->report, STATUS_DAMAGED, "%s: qtrace.%s: %s%s", trace->path,
			qt_stream_name(stream), place, problem);
	trace->extents[stream].is_damaged = true;
}

bool
qt_has_stream(const struct qt_trace *trace, enum qt_stream stream)
{
	return trace->storage->has_stream(trace, stream);
}

const char *
qt_stream_name(enum qt_stream stream)
{
	static const char *const names[QT_STREAM_COUNT] = {
		[QT_STREAM_STATIC] = "static",
		[QT_STREAM_BB] = "bb",
		[QT_STREAM_INSN] = "insn",
		[QT_STREAM_EXC] = "exc",
		[QT_STREAM_PID] = "pid",
		[QT_STREAM_METHOD] = "method",
		[QT_STREAM_LOAD] = "load",
		[QT_STREAM_STORE] = "store",
		[QT_STREAM_DEXLIST] = "dexlist",
	};

	return names[stream];
}

struct qt_starts *
qt_starts_open(struct qt_trace *trace)
{
	struct qt_starts *const starts = trace->storage->open_starts(trace);

	if (starts != NULL)
		starts->extent = &trace->extents[QT_STREAM_BB];
	return starts;
}

void
qt_starts_close(struct qt_starts *starts)
{
	if (starts != NULL)
		starts->close(starts);
}

enum qt_read
qt_starts_next(struct qt_starts *starts, struct qt_start_batch *batch)
{
	const enum qt_read got = starts->next(starts, batch);

	return qt_extend(starts->extent, got, batch->times, batch->count);
}

struct qt_stamps *
qt_stamps_open(struct qt_trace *trace, enum qt_stream stream)
{
	struct qt_stamps *const stamps = trace->storage->open_stamps(trace, stream);

	if (stamps != NULL)
		stamps->extent = &trace->extents[stream];
	return stamps;
}

void
qt_stamps_close(struct qt_stamps *stamps)
{
	if (stamps != NULL)
		stamps->close(stamps);
}

enum qt_read
qt_stamps_next(struct qt_stamps *stamps, struct qt_stamp_batch *batch)
{
	const enum qt_read got = stamps->next(stamps, batch);

	return qt_extend(stamps->extent, got, batch->times, batch->count);
}
