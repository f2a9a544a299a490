/* An archive's header and chunks, with their checksums. feed.h reads the sections in order. */
#pragma once

#include "base/vec.h"
#include "io/mapped_file.h"
#include "qtrace/qtz/section.h"
#include "qtrace/records.h"

struct qtz_file {
	const char *name;
	const struct mapped_file *mapped;
	struct qtz_subject subject;

	VEC(struct qtz_place) chunks;
	size_t first; /* where the streams that can seek begin */
	bool is_cut;  /* the archive had more chunks than these, which has been reported */
	bool is_being_restored; /* so each stream ends as its file is to, and faults are no news */
};

/* Whether the first bytes of a file, however few, are those of an archive. */
bool qtz_file_may_start(struct text start);

/*
 * List the chunks from the index, or else by going through them, and report if that shows damage.
 * The name and the mapped file are borrowed. Returns false after reporting why nothing can be read.
 */
[[nodiscard]] bool qtz_file_open(struct qtz_file *, const char *name, const struct mapped_file *,
	bool is_finished, struct report *);
void qtz_file_close(struct qtz_file *);

/* Find the chunks of a range of time and check them. The file is cut at the first bad one. */
void qtz_file_seek(struct qtz_file *, struct range time, struct report *);

/* The time before which the chunks hold every record. */
uint64_t qtz_file_horizon(const struct qtz_file *);

/* Check and unpack a section of a chunk. QT_END if it has none of that kind. It reports nothing. */
[[nodiscard]] enum qt_read qtz_file_section(
	const struct qtz_file *, size_t index, enum qtz_kind, struct qtz_section *);
