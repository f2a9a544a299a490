#include "qtrace/qtz/archive.h"

#include <stdlib.h>

#include "base/memory.h"
#include "magic/magic.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/records.h"
#include "qtrace/qtz/sequences.h"

struct archive {
	struct mapped_file own_mapped; /* empty if the file's is borrowed */
	struct qtz_file file;
	struct buffer dexlist;
};

static const struct qt_storage storage;

struct qtz_file *
qtz_file_of(const struct qt_trace *trace)
{
	return trace->storage == &storage ? &((struct archive *)trace->stored)->file : nullptr;
}

static struct archive *
attach(struct qt_trace *trace)
{
	trace->storage = &storage;
	return trace->stored = allocate(1, sizeof(struct archive));
}

static bool
read_mapped(struct qt_trace *trace, const struct mapped_file *mapped, bool is_finished)
{
	struct qtz_file *const file = qtz_file_of(trace);

	if (!qtz_file_open(file, trace->path, mapped, is_finished, trace->report))
		return false;
	trace->target = qtz_target(&file->subject);
	return true;
}

static bool
refuse(struct qt_trace *trace, struct text start)
{
	(void)qt_refuse(trace,
		magic_advice(start, FILE_TRACE,
			"not a trace; give a .qtz archive, or the directory that holds qtrace.bb and the other streams"));
	return false;
}

/* Look at the first bytes first, as a pipe or a compressed file of another kind may be endless. */
static bool
open_mapped(struct qt_trace *trace, struct mapped_file *mapped)
{
	struct input *const input = input_open(trace->path, trace->report);

	if (input == nullptr)
		return false;
	free(trace->path);
	trace->path = format_string("%s", input_name(input));

	if (!qtz_file_may_start(input_peek(input))) {
		char start[MAGIC_WINDOW];
		/* The first read may give only the bytes that were peeked at. */
		size_t length = input_read(input, start, sizeof(start) / 2);

		length += input_read(input, start + length, sizeof(start) - length);
		input_close(input);
		return refuse(trace, (struct text){ start, length });
	}

	const bool is_read = mapped_file_read(mapped, input, trace->report);

	input_close(input);
	return is_read &&
		(qtz_file_may_start(mapped_file_text(mapped)) ||
			refuse(trace, mapped_file_text(mapped)));
}

bool
qtz_archive_open(struct qt_trace *trace)
{
	struct mapped_file *const mapped = &attach(trace)->own_mapped;

	return open_mapped(trace, mapped) && read_mapped(trace, mapped, true);
}

struct qt_trace *
qtz_open_unfinished(const char *name, const struct mapped_file *mapped, struct report *report)
{
	struct qt_trace *const trace = qt_trace_new(name, report);

	(void)attach(trace);
	return qt_trace_if(trace, read_mapped(trace, mapped, false));
}

/* A pipe can be read only once, so the two share the mapped file. */
static bool
reopen(struct qt_trace *trace, const struct qt_trace *original)
{
	(void)attach(trace);
	return read_mapped(trace, qtz_file_of(original)->mapped, true);
}

static void
close_archive(struct qt_trace *trace)
{
	struct archive *const archive = trace->stored;

	qtz_file_close(&archive->file);
	mapped_file_close(&archive->own_mapped);
	buffer_free(&archive->dexlist);
	free(archive);
}

static uint64_t
find_end(struct qt_trace *trace)
{
	return qtz_file_horizon(qtz_file_of(trace));
}

static void
seek(struct qt_trace *trace, struct range time)
{
	qtz_file_seek(qtz_file_of(trace), time, trace->report);
}

static bool
has_stream(const struct qt_trace *trace, enum qt_stream stream)
{
	return qtz_file_of(trace)->subject.streams >> stream & 1;
}

static bool
require(const struct qt_trace *trace, enum qt_stream stream)
{
	if (has_stream(trace, stream))
		return true;
	if (qtz_file_of(trace)->subject.system == QTZ_PROGRAM &&
		(stream == QT_STREAM_LOAD || stream == QT_STREAM_STORE))
		(void)qt_refuse(trace,
			"the recording has no loads and stores; qt-record adds them with -M");
	else if (qt_has_counts(trace) && (stream == QT_STREAM_BB || stream == QT_STREAM_INSN))
		(void)qt_refuse(trace,
			"was recorded with -c, which keeps the totals of the whole run but not the order of its blocks");
	else
		report_add(trace->report, STATUS_FAILED, "%s: the archive has no qtrace.%s",
			trace->path, qt_stream_name(stream));
	return false;
}

/* Only the dexlist is kept as the emulator's bytes. */
static bool
open_stream(const struct qt_trace *trace, enum qt_stream stream, struct cursor *cursor)
{
	struct archive *const archive = trace->stored;
	struct qtz_record record;
	struct qtz_feed feed;

	if (!require(trace, stream))
		return false;
	archive->dexlist.length = 0;
	qtz_feed_open(&feed, &archive->file, QTZ_DEXLIST);
	while (qtz_feed_next(&feed, &record))
		for (size_t i = 0; i < record.text_count; i++)
			buffer_add(&archive->dexlist, record.texts[i]);

	/* Half a line could give a method half a name. */
	if (qtz_feed_finish(&feed, trace->report) == QT_DAMAGE)
		while (archive->dexlist.length > 0 &&
			!text_ends(buffer_text(&archive->dexlist), "\n"))
			archive->dexlist.length--;
	qtz_feed_close(&feed);

	AUTO_FREE char *const name = format_string(
		"%s: qtrace.%s", trace->path, qt_stream_name(stream));

	cursor_start(cursor, input_of_text(name, buffer_text(&archive->dexlist)));
	return true;
}

static void
load_facts(struct qt_trace *trace)
{
	struct qtz_record record;
	struct qtz_feed feed;

	qtz_feed_open(&feed, qtz_file_of(trace), QTZ_FACTS);
	while (qtz_feed_next(&feed, &record))
		trace->header = qtz_facts_of(&record);
	(void)qtz_feed_finish(&feed, trace->report);
	qtz_feed_close(&feed);
}

static bool
load_code(struct qt_trace *trace)
{
	struct qtz_record record;
	struct qtz_block block;
	struct qtz_feed feed;

	if (!require(trace, QT_STREAM_STATIC))
		return false;
	load_facts(trace);
	trace->code.name = format_string("%s: qtrace.static", trace->path);
	qtz_feed_open(&feed, qtz_file_of(trace), QTZ_CODE);
	while (qtz_feed_next(&feed, &record))
		if (!qtz_block_of(&record, &block) ||
			!qt_code_add(&trace->code, block.code, block.bytes, block.lengths))
			(void)qtz_feed_reject(&feed);
	trace->read_states[QT_STREAM_STATIC].is_damaged = qtz_feed_finish(&feed, trace->report) ==
		QT_DAMAGE;
	qtz_feed_close(&feed);
	return true;
}

static struct qt_block_times *
open_block_times(struct qt_trace *trace)
{
	return require(trace, QT_STREAM_BB) ? qtz_block_times_open(trace) : nullptr;
}

static struct qt_timestamps *
open_timestamps(struct qt_trace *trace, enum qt_stream stream)
{
	return require(trace, stream) ? qtz_timestamps_open(trace, stream) : nullptr;
}

static struct qt_events *
open_events(struct qt_trace *trace)
{
	return require(trace, QT_STREAM_PID) ? qtz_events_open(trace) : nullptr;
}

static struct qt_raw_exceptions *
open_raw_exceptions(struct qt_trace *trace)
{
	return require(trace, QT_STREAM_EXC) ? qtz_raw_exceptions_open(trace) : nullptr;
}

static struct qt_calls *
open_calls(struct qt_trace *trace)
{
	return require(trace, QT_STREAM_METHOD) ? qtz_calls_open(trace) : nullptr;
}

static const struct qt_storage storage = {
	.reopen = reopen,
	.close = close_archive,
	.find_end = find_end,
	.seek = seek,
	.has_stream = has_stream,
	.open_stream = open_stream,
	.load_code = load_code,
	.open_block_times = open_block_times,
	.open_timestamps = open_timestamps,
	.open_events = open_events,
	.open_raw_exceptions = open_raw_exceptions,
	.open_calls = open_calls,
};
