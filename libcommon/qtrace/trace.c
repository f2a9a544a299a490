/* What a trace has in any storage. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/storage.h"

struct qt_trace *
qt_trace_new(const char *path, struct report *report)
{
	struct qt_trace *const trace = allocate(1, sizeof(*trace));

	trace->path = format_string("%s", path);
	trace->report = report;
	trace->header.version = NUMBER_NONE;
	trace->header.start_microseconds = NUMBER_NONE;
	trace->header.elapsed_microseconds = NUMBER_NONE;
	return trace;
}

struct qt_trace *
qt_trace_if(struct qt_trace *trace, bool is_open)
{
	if (is_open)
		return trace;
	qt_close(trace);
	return nullptr;
}

/* Where so many of the equal parts of a range end. */
static uint64_t
boundary(struct range range, uint64_t parts, uint64_t count)
{
	const uint64_t length = range.to - range.from;

	return range.from + length / count * parts + length % count * parts / count;
}

/* The last shard keeps the selection's own end, for the records that outlast the blocks. */
void
qt_narrow_to_shard(struct qt_trace *trace, struct selection *selection)
{
	struct range *const time = &selection->time;

	if (selection->last > 0) {
		/* The time that is found is one past the end of the last block. */
		const uint64_t end = trace->storage->find_end(trace);

		time->from = end > selection->last ? end - 1 - selection->last : 0;
		selection->last = 0;
	}
	if (selection->shard_count <= 1)
		return;

	const uint64_t end = min_u64(time->to, trace->storage->find_end(trace));
	const struct range whole = { time->from, max_u64(time->from, end) };

	time->from = boundary(whole, selection->shard - 1, selection->shard_count);
	if (selection->shard < selection->shard_count)
		time->to = boundary(whole, selection->shard, selection->shard_count);
}

struct qt_trace *
qt_reopen(const struct qt_trace *original, struct report *report)
{
	struct qt_trace *const trace = qt_trace_new(original->path, report);

	return qt_trace_if(trace, original->storage->reopen(trace, original));
}

void
qt_close(struct qt_trace *trace)
{
	if (trace == nullptr)
		return;
	if (trace->storage != nullptr)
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

const struct qt_read_state *
qt_read_state(const struct qt_trace *trace, enum qt_stream stream)
{
	return &trace->read_states[stream];
}

struct report *
qt_report(const struct qt_trace *trace)
{
	return trace->report;
}

void *
qt_refuse(const struct qt_trace *trace, const char *reason)
{
	report_add(trace->report, STATUS_FAILED, "%s: %s", trace->path, reason);
	return nullptr;
}

void
qt_reject(struct qt_trace *trace, enum qt_stream stream, uint64_t time, const char *problem)
{
	char place[32] = "";

	if (time != NUMBER_NONE)
		(void)snprintf(place, sizeof(place), "time %" PRIu64 ": ", time);
	if (!trace->read_states[stream].is_damaged)
		report_add(trace->report, STATUS_DAMAGED, "%s: qtrace.%s: %s%s", trace->path,
			qt_stream_name(stream), place, problem);
	trace->read_states[stream].is_damaged = true;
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
