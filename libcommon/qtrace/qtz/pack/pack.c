/* The archive is also written to a temporary file, from which it is read back before it ends. */
#include <elf.h>

#include "qtrace/qtz/archive.h"
#include "qtrace/qtz/pack/transfer.h"
#include "qtrace/qtz/pack/verify.h"

struct outputs {
	qtz_sink *sink;
	void *context;
	struct spool copy;
};

/* A qtz_sink. */
static void
write_both(void *context, struct text bytes)
{
	struct outputs *const outputs = context;

	outputs->sink(outputs->context, bytes);
	spool_write(&outputs->copy, bytes);
}

/* Pass on the decoders' messages as warnings: the archive loses nothing by a damaged stream. */
static void
warn(struct report *report, const struct report *heard)
{
	report_copy(report, &(struct report){ STATUS_OK, heard->messages });
}

static void
pack_directory(struct qt_trace *trace, struct outputs *outputs, qt_progress *progress,
	struct report *report)
{
	const struct qtz_subject subject = { EM_ARM, QTZ_EMULATOR, qt_transferable_streams(trace) };
	struct qtz_writer *const writer = qtz_writer_open(&subject, write_both, outputs);
	struct mapped_file written = {};

	if (qt_transfer(trace, subject.streams, writer, progress)) {
		warn(report, qt_report(trace));
		qtz_writer_flush(writer);
		if (spool_map(&outputs->copy, &written, trace->path, report) &&
			qt_verify(trace->path, &written, writer, progress, report))
			qtz_writer_finish(writer);
	} else {
		report_copy(report, qt_report(trace));
	}
	mapped_file_close(&written);
	qtz_writer_close(writer);
}

void
qt_pack(const char *path, qtz_sink *sink, void *context, qt_progress *progress,
	struct report *report)
{
	struct outputs outputs = { sink, context, .copy = {} };
	struct report heard = {};
	struct qt_trace *const trace = qt_open(path, &heard);

	if (trace == nullptr)
		report_copy(report, &heard);
	else if (qtz_file_of(trace) != nullptr)
		report_add(report, STATUS_FAILED, "%s: is an archive already; -x DIR unpacks it",
			trace->path);
	else if (!qt_has_stream(trace, QT_STREAM_BB))
		report_add(report, STATUS_FAILED, "%s: not a trace; it has no qtrace.bb", path);
	else if (spool_open(&outputs.copy, path, report))
		pack_directory(trace, &outputs, progress, report);
	spool_close(&outputs.copy);
	qt_close(trace);
	report_free(&heard);
}
