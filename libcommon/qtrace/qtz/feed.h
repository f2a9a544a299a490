/* The sections of one kind in an archive, one after another, and how they ended. */
#pragma once

#include "qtrace/qtz/file.h"

enum qtz_ending {
	QTZ_NOT_YET,
	QTZ_WHOLE,
	QTZ_CUT,       /* with the archive */
	QTZ_FAULTED,   /* the stream had broken off before it was packed */
	QTZ_MALFORMED, /* or a checksum failed, outside the range that was checked beforehand */
};

struct qtz_feed {
	const struct qtz_file *file;
	enum qtz_kind kind;
	size_t chunk; /* the present one */
	bool has_begun;
	struct qtz_section section;
	struct qtz_section faults;
	enum qtz_ending ending;
	struct text fault;
	bool is_reported;
};

/* The long streams begin where the file has sought to, and the other kinds at its start. */
void qtz_feed_open(struct qtz_feed *, const struct qtz_file *, enum qtz_kind);
void qtz_feed_close(struct qtz_feed *);

/* Move on to the next chunk, without reading a section. Returns false at the ending. */
[[nodiscard]] bool qtz_feed_next_chunk(struct qtz_feed *);

/* Read a section of the present chunk. Returns false if it has none, or it is malformed. */
[[nodiscard]] bool qtz_feed_load(struct qtz_feed *, enum qtz_kind, struct qtz_section *);

/* The next record, which lasts until the next call. Returns false at the ending. */
[[nodiscard]] bool qtz_feed_next(struct qtz_feed *, struct qtz_record *);

/* End the feed, as the present chunk is malformed. Returns false. */
bool qtz_feed_reject(struct qtz_feed *);

/*
 * At the ending: report any damage, once, and return it as a sequence would. The functions above
 * report nothing, so they can run on another thread.
 */
enum qt_read qtz_feed_finish(struct qtz_feed *, struct report *);
