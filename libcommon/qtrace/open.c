/* Open a trace, in whichever storage its path calls for. */
#include "qtrace/emulator/directory.h"
#include "qtrace/qtz/archive.h"
#include "qtrace/recording.h"

struct qt_trace *
qt_open_part(const char *path, struct selection *selection, struct report *report)
{
	struct qt_trace *const trace = qt_trace_new(path, report);
	const bool is_open = qt_is_directory(path) ? qt_directory_open(trace) :
						     qtz_archive_open(trace);

	if (is_open)
		qt_narrow_to_shard(trace, selection);
	if (is_open && trace->storage->seek != nullptr)
		trace->storage->seek(trace, selection->time);
	if (is_open)
		(void)qt_report_omissions(trace, report);
	return qt_trace_if(trace, is_open);
}

struct qt_trace *
qt_open(const char *path, struct report *report)
{
	return qt_open_part(path, &(struct selection){ .time = RANGE_ALL }, report);
}
