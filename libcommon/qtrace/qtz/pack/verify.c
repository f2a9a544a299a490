/*
 * Each stream is restored from the archive and compared with its file. If the bytes are the same,
 * so are the records. If not, the file is cut, or was not written as the emulator writes, or the
 * archive is wrong; the last is ruled out by encoding the directory's own records in the same way.
 */
#include "qtrace/qtz/pack/verify.h"

#include "base/readahead.h"
#include "qtrace/emulator/encoder.h"
#include "qtrace/qtz/archive.h"

/* How a trace's encoded records compare with a file. */
struct outcome {
	uint64_t agreed; /* bytes, from the start */
	uint64_t digest; /* of the encoded bytes after those */
	bool is_exact;
};

struct comparison {
	XXH3_state_t rest;
	struct cursor original;
	uint64_t agreed;
	bool has_parted;
	const char *name;
	qt_progress *progress;
};

struct check {
	const char *path;
	const struct mapped_file *written;
	qt_progress *progress; /* NULL on the second thread */
	enum qt_stream stream;

	bool has_file;
	bool is_faithful;
	struct outcome outcome;
};

static size_t
common_length(const void *a, const void *b, size_t limit)
{
	size_t length = 0;

	if (memcmp(a, b, limit) == 0)
		return limit;
	while (((const char *)a)[length] == ((const char *)b)[length])
		length++;
	return length;
}

/* A qt_byte_sink. */
static void
compare_piece(void *context, struct text piece)
{
	struct comparison *const comparison = context;
	struct cursor *const original = &comparison->original;

	while (piece.length > 0 && !comparison->has_parted) {
		const size_t limit = (size_t)min_u64(piece.length, cursor_fill(original, 1));
		const size_t length = common_length(piece.bytes, original->at, limit);

		original->at += length;
		comparison->agreed += length;
		comparison->has_parted = length < limit || limit == 0;
		piece = text_after(piece, length);
	}
	(void)XXH3_64bits_update(&comparison->rest, piece.bytes, piece.length);
	if (comparison->progress != nullptr)
		comparison->progress(comparison->name, comparison->agreed);
}

/* A stream that the source cannot give counts as no bytes. */
static struct outcome
compare(const struct check *check, struct qt_trace *source, const struct qt_trace *directory)
{
	struct comparison comparison = { .name = qt_stream_name(check->stream),
		.progress = check->progress };
	struct cursor *const original = &comparison.original;

	if (!qt_stream_open(directory, check->stream, original))
		return (struct outcome){};
	(void)XXH3_64bits_reset(&comparison.rest);

	const bool is_whole = qt_encode(source, check->stream, compare_piece, &comparison) &&
		!comparison.has_parted && cursor_fill(original, 1) == 0;

	if (is_whole)
		cursor_check_end(original);

	const bool is_exact = is_whole && !cursor_failed(original);

	cursor_close(original);
	return (struct outcome){ comparison.agreed, XXH3_64bits_digest(&comparison.rest),
		is_exact };
}

/* It shares nothing that changes, so it can run on a thread. */
static void *
run_check(void *argument)
{
	struct check *const check = argument;
	struct report ignored = {}; /* damage was reported while packing */
	struct qt_trace *const directory = qt_open(check->path, &ignored);
	struct qt_trace *const archive = qtz_open_unfinished(check->path, check->written, &ignored);

	check->has_file = directory == nullptr || qt_has_stream(directory, check->stream);
	if (directory != nullptr && archive != nullptr && check->has_file) {
		check->outcome = compare(check, archive, directory);

		const struct outcome expected = check->outcome.is_exact ?
			check->outcome :
			compare(check, directory, directory);

		check->is_faithful = check->outcome.agreed == expected.agreed &&
			check->outcome.digest == expected.digest;
	}
	qt_close(archive);
	qt_close(directory);
	report_free(&ignored);
	return nullptr;
}

/* Store a file from an offset on, as it is. */
static void
amend(const struct qt_trace *directory, enum qt_stream stream, uint64_t from,
	struct qtz_writer *writer)
{
	struct cursor cursor;
	uint64_t offset = 0;
	size_t length;

	if (!qt_stream_open(directory, stream, &cursor))
		return;
	do {
		length = (size_t)min_u64(cursor_fill(&cursor, 1), QTZ_PIECE_LIMIT);
		if (offset < from)
			length = (size_t)min_u64(length, from - offset);
		else
			qtz_write_amendment(writer, stream, offset,
				(struct text){ (const char *)cursor.at, length });
		cursor.at += length;
		offset += length;
	} while (length > 0);
	cursor_mark(&cursor);
	cursor_check_end(&cursor);
	if (cursor_failed(&cursor))
		cursor_report(&cursor, qt_report(directory),
			"the archive has only the bytes before that");
	cursor_close(&cursor);
}

bool
qt_verify(const char *path, const struct mapped_file *written, struct qtz_writer *writer,
	qt_progress *progress, struct report *report)
{
	struct check checks[QT_STREAM_COUNT];
	pthread_t thread;

	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT; stream++)
		checks[stream] = (struct check){ .path = path,
			.written = written,
			.stream = stream,
			.progress = stream != QT_STREAM_INSN ? progress : nullptr };

	/* The instructions take about as long as all the rest. */
	const bool is_threaded = thread_start(&thread, run_check, &checks[QT_STREAM_INSN]);

	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT; stream++)
		if (stream != QT_STREAM_INSN || !is_threaded)
			(void)run_check(&checks[stream]);
	if (is_threaded)
		pthread_join(thread, nullptr);

	struct qt_trace *const directory = qt_open(path, report);

	for (const struct check *check = checks;
		check < checks + QT_STREAM_COUNT && report->status != STATUS_FAILED; check++) {
		if (check->has_file && !check->is_faithful)
			report_add(report, STATUS_FAILED,
				"%s: qtrace.%s does not read back as it was packed; has it changed meanwhile?",
				path, qt_stream_name(check->stream));
		else if (check->has_file && !check->outcome.is_exact)
			amend(directory, check->stream, check->outcome.agreed, writer);
	}
	qt_close(directory);
	return report->status != STATUS_FAILED;
}
