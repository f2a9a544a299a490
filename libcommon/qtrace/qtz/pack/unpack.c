/* Encode each stream's records into a new file, and then apply the archive's amendments. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "qtrace/emulator/encoder.h"
#include "qtrace/qtz/archive.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/pack/packing.h"

struct restored {
	char *path;
	FILE *file; /* NULL until it is created */
	uint64_t size;
	enum qt_stream stream;
	int error; /* the first */
	qt_progress *progress;
};

/* Returns 0, or an errno. */
static int
make_empty_directory(const char *path)
{
	if (mkdir(path, 0777) == 0)
		return 0;

	DIR *const directory = errno == EEXIST ? opendir(path) : nullptr;
	const struct dirent *entry;

	if (directory == nullptr)
		return errno;
	while ((entry = readdir(directory)) != nullptr &&
		(strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
		continue;

	const int error = entry != nullptr ? ENOTEMPTY : 0;

	(void)closedir(directory);
	return error;
}

static void
create(struct restored *restored)
{
	if (restored->file == nullptr && restored->error == 0 &&
		(restored->file = fopen(restored->path, "wxe")) == nullptr)
		restored->error = errno;
}

/* A qt_byte_sink. */
static void
append(void *context, struct text bytes)
{
	struct restored *const restored = context;

	if (restored->error == 0 &&
		fwrite(bytes.bytes, 1, bytes.length, restored->file) < bytes.length)
		restored->error = errno;
	restored->size += bytes.length;
	restored->progress(qt_stream_name(restored->stream), restored->size);
}

static void
amend(struct restored *restored, uint64_t offset, struct text piece)
{
	create(restored);
	if (restored->error == 0 &&
		(fseeko(restored->file, (off_t)offset, SEEK_SET) != 0 ||
			ftruncate(fileno(restored->file), (off_t)offset) != 0))
		restored->error = errno;
	restored->size = offset;
	append(restored, piece);
}

static void
apply_amendments(const struct qt_trace *trace, struct restored files[])
{
	struct qtz_record record;
	struct qtz_feed feed;

	qtz_feed_open(&feed, qtz_file_of(trace), QTZ_AMENDMENTS);
	while (qtz_feed_next(&feed, &record)) {
		const uint64_t stream = record.numbers[0];
		const uint64_t offset = record.numbers[1];

		if (stream < QT_STREAM_COUNT && offset <= files[stream].size &&
			record.text_count == 1)
			amend(&files[stream], offset, record.texts[0]);
		else
			(void)qtz_feed_reject(&feed);
	}
	(void)qtz_feed_finish(&feed, trace->report);
	qtz_feed_close(&feed);
}

static void
restore(struct qt_trace *trace, const char *directory, qt_progress *progress)
{
	struct restored files[QT_STREAM_COUNT];
	bool is_well = true;

	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT; stream++) {
		struct restored *const file = &files[stream];

		*file = (struct restored){ .stream = stream,
			.path = format_string("%s/qtrace.%s", directory, qt_stream_name(stream)),
			.progress = progress };
		if (is_well && qt_has_stream(trace, stream)) {
			create(file);
			is_well = qt_encode(trace, stream, append, file) && file->error == 0;
		}
	}
	if (is_well)
		apply_amendments(trace, files);
	for (struct restored *file = files; file < files + QT_STREAM_COUNT; file++) {
		if (file->file != nullptr && fclose(file->file) != 0 && file->error == 0)
			file->error = errno;
		if (file->error != 0)
			report_add(trace->report, STATUS_FAILED, "%s: %s", file->path,
				strerror(file->error));
		free(file->path);
	}
}

void
qt_unpack(const char *path, const char *directory, qt_progress *progress, struct report *report)
{
	struct qt_trace *const trace = qt_open(path, report);

	if (trace == nullptr)
		return;

	struct qtz_file *const file = qtz_file_of(trace);
	int error;

	if (file == nullptr) {
		report_add(report, STATUS_FAILED, "%s: not an archive", path);
	} else if (file->subject.system != QTZ_EMULATOR) {
		report_add(report, STATUS_FAILED,
			"%s: was not packed from a directory, so it has no streams to restore",
			file->name);
	} else if ((error = make_empty_directory(directory)) != 0) {
		report_add(report, STATUS_FAILED, "%s: %s", directory, strerror(error));
	} else {
		file->is_being_restored = true;
		restore(trace, directory, progress);
	}
	qt_close(trace);
}
