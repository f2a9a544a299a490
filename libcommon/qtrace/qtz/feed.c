#include "qtrace/qtz/feed.h"

#include <inttypes.h>

static const struct {
	const char *contents;
	bool can_seek; /* its records mean the same without the earlier ones */
} kinds[QTZ_KIND_COUNT] = {
	[QTZ_CODE] = { "blocks of code", false },
	[QTZ_PATH] = { "blocks", true },
	[QTZ_STRAYS] = { "instructions", true },
	[QTZ_RAW_EXCEPTIONS] = { "exceptions", true },
	[QTZ_EVENTS] = { "threads", false },
	[QTZ_CALLS] = { "methods", false },
	[QTZ_LOADS] = { "loads", true },
	[QTZ_STORES] = { "stores", true },
	[QTZ_DEXLIST] = { "method names", false },
	[QTZ_FACTS] = { "facts of the header", false },
	[QTZ_AMENDMENTS] = { "original bytes", false },
	[QTZ_TRAPS] = { "system calls and signals", true },
	[QTZ_COUNTS] = { "totals", false },
	[QTZ_NAMES] = { "stored names", false },
	[QTZ_OMISSIONS] = { "omissions", false },
};

void
qtz_feed_open(struct qtz_feed *feed, const struct qtz_file *file, enum qtz_kind kind)
{
	*feed = (struct qtz_feed){
		.file = file,
		.kind = kind,
		.chunk = kinds[kind].can_seek ? file->first : 0,
		.section.kind = kind,
	};
}

void
qtz_feed_close(struct qtz_feed *feed)
{
	qtz_section_free(&feed->section);
	qtz_section_free(&feed->faults);
}

bool
qtz_feed_reject(struct qtz_feed *feed)
{
	feed->ending = QTZ_MALFORMED;
	return false;
}

bool
qtz_feed_load(struct qtz_feed *feed, enum qtz_kind kind, struct qtz_section *section)
{
	const enum qt_read got = qtz_file_section(feed->file, feed->chunk, kind, section);

	return got == QT_DAMAGE ? qtz_feed_reject(feed) : got == QT_RECORD;
}

static void
look_for_fault(struct qtz_feed *feed)
{
	struct qtz_record record;

	if (!qtz_feed_load(feed, QTZ_FAULTS, &feed->faults))
		return;
	while (qtz_section_next(&feed->faults, &record)) {
		if (record.numbers[0] == feed->kind && record.text_count == 1) {
			feed->ending = QTZ_FAULTED;
			feed->fault = record.texts[0];
			return;
		}
	}
	if (!qtz_section_is_used_up(&feed->faults))
		(void)qtz_feed_reject(feed);
}

bool
qtz_feed_next_chunk(struct qtz_feed *feed)
{
	if (feed->ending == QTZ_NOT_YET && !qtz_section_is_used_up(&feed->section))
		return qtz_feed_reject(feed);
	if (feed->ending == QTZ_NOT_YET && feed->has_begun)
		look_for_fault(feed);
	if (feed->ending != QTZ_NOT_YET)
		return false;
	feed->chunk += feed->has_begun;
	feed->has_begun = true;
	if (feed->chunk >= feed->file->chunks.count)
		feed->ending = feed->file->is_cut ? QTZ_CUT : QTZ_WHOLE;
	return feed->ending == QTZ_NOT_YET;
}

bool
qtz_feed_next(struct qtz_feed *feed, struct qtz_record *record)
{
	while (feed->ending == QTZ_NOT_YET) {
		if (qtz_section_next(&feed->section, record))
			return true;
		while (qtz_feed_next_chunk(feed) &&
			!qtz_feed_load(feed, feed->kind, &feed->section))
			continue;
	}
	return false;
}

enum qt_read
qtz_feed_finish(struct qtz_feed *feed, struct report *report)
{
	const struct qtz_file *const file = feed->file;

	if (!feed->is_reported && feed->ending == QTZ_FAULTED && !file->is_being_restored)
		report_add(
			report, STATUS_DAMAGED, "%s: %.*s", file->name, TEXT_FORMAT(feed->fault));
	if (!feed->is_reported && feed->ending == QTZ_MALFORMED)
		report_add(report, STATUS_DAMAGED,
			"%s: byte %" PRIu64 ": a chunk is damaged; %s are unknown from there on",
			file->name, file->chunks.at[feed->chunk].offset,
			kinds[feed->kind].contents);
	feed->is_reported = true;
	return feed->ending == QTZ_WHOLE ? QT_END : QT_DAMAGE;
}
