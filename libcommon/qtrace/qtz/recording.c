/* The counts, traps, names and omissions of an archive. */
#include "qtrace/recording.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/qtz/archive.h"
#include "qtrace/qtz/feed.h"
#include "qtrace/qtz/records.h"

/* Records that begin with their time. */
struct timed {
	struct qtz_feed feed;
	struct report *report;
	struct qtz_record record;
	uint64_t time;
};

struct qt_counts {
	struct timed timed;
};

struct qt_traps {
	struct timed timed;
};

static bool
has_kind(const struct qt_trace *trace, enum qtz_kind kind)
{
	const struct qtz_file *const file = qtz_file_of(trace);

	return file != nullptr && file->subject.streams >> kind & 1;
}

static void *
open_timed(struct qt_trace *trace, enum qtz_kind kind)
{
	if (!has_kind(trace, kind))
		return qt_refuse(trace,
			"was recorded by tracetab 0.1, which kept no system calls, signals or totals");

	struct timed *const timed = allocate(1, sizeof(*timed));

	qtz_feed_open(&timed->feed, qtz_file_of(trace), kind);
	timed->report = trace->report;
	return timed;
}

static void
close_timed(struct timed *timed)
{
	if (timed != nullptr)
		qtz_feed_close(&timed->feed);
	free(timed);
}

static bool
advance(struct timed *timed)
{
	const uint64_t before = timed->time;

	return qtz_feed_next(&timed->feed, &timed->record) &&
		((timed->time = timed->record.numbers[0]) >= before ||
			qtz_feed_reject(&timed->feed));
}

/* The recorder holds counts back, so those of a cut archive are short of its blocks. */
bool
qt_has_counts(const struct qt_trace *trace)
{
	return has_kind(trace, QTZ_COUNTS) &&
		(!qtz_file_of(trace)->is_cut || !has_kind(trace, QTZ_PATH));
}

struct qt_counts *
qt_counts_open(struct qt_trace *trace)
{
	return open_timed(trace, QTZ_COUNTS);
}

void
qt_counts_close(struct qt_counts *counts)
{
	close_timed((struct timed *)counts);
}

enum qt_read
qt_counts_next(struct qt_counts *counts, struct qt_count *count)
{
	struct timed *const timed = &counts->timed;

	if (advance(timed) &&
		(qtz_count_of(&timed->record, count) || qtz_feed_reject(&timed->feed)))
		return QT_RECORD;
	return qtz_feed_finish(&timed->feed, timed->report);
}

bool
qt_has_traps(const struct qt_trace *trace)
{
	return has_kind(trace, QTZ_TRAPS);
}

struct qt_traps *
qt_traps_open(struct qt_trace *trace)
{
	return open_timed(trace, QTZ_TRAPS);
}

void
qt_traps_close(struct qt_traps *traps)
{
	close_timed((struct timed *)traps);
}

enum qt_read
qt_traps_next(struct qt_traps *traps, struct qt_trap *trap)
{
	struct timed *const timed = &traps->timed;

	if (advance(timed) && (qtz_trap_of(&timed->record, trap) || qtz_feed_reject(&timed->feed)))
		return QT_RECORD;
	return qtz_feed_finish(&timed->feed, timed->report);
}

/* Returns false if the record is malformed. A file's texts are copied, as its section may go. */
static bool
visit_name(const struct qtz_record *record, struct qt_named_file *file, struct buffer *texts,
	qt_name_visitor *visit, void *argument)
{
	const uint64_t start = record->numbers[0];
	uint64_t end;

	if (record->text_count == 2) {
		const size_t length = record->texts[0].length;

		texts->length = 0;
		(void)buffer_reserve(texts, 0);
		buffer_add(texts, record->texts[0]);
		buffer_add(texts, record->texts[1]);
		*file = (struct qt_named_file){ { texts->bytes, length },
			text_after(buffer_text(texts), length), record->numbers[1], start };
		visit(argument, file, nullptr);
		return true;
	}
	if (record->text_count != 1 || file->path.bytes == nullptr ||
		ckd_add(&end, start, record->numbers[1]))
		return false;
	visit(argument, file, &(struct qt_function){ { start, end }, record->texts[0] });
	return true;
}

void
qt_visit_names(const struct qt_trace *trace, qt_name_visitor *visit, void *argument)
{
	AUTO_BUFFER struct buffer texts = {};
	struct qt_named_file file = {};
	struct qtz_record record;
	struct qtz_feed feed;

	if (!has_kind(trace, QTZ_NAMES))
		return;
	qtz_feed_open(&feed, qtz_file_of(trace), QTZ_NAMES);
	while (qtz_feed_next(&feed, &record))
		if (!visit_name(&record, &file, &texts, visit, argument))
			(void)qtz_feed_reject(&feed);
	(void)qtz_feed_finish(&feed, trace->report);
	qtz_feed_close(&feed);
}

size_t
qt_report_omissions(const struct qt_trace *trace, struct report *report)
{
	struct qtz_record record;
	struct qtz_feed feed;
	size_t count = 0;

	if (!has_kind(trace, QTZ_OMISSIONS))
		return 0;
	qtz_feed_open(&feed, qtz_file_of(trace), QTZ_OMISSIONS);
	for (; qtz_feed_next(&feed, &record) && record.text_count == 1; count++)
		report_add(report, record.numbers[0] != 0 ? STATUS_DAMAGED : STATUS_OK,
			"%s: not recorded: %.*s", trace->path, TEXT_FORMAT(record.texts[0]));
	(void)qtz_feed_finish(&feed, report);
	qtz_feed_close(&feed);
	return count;
}
