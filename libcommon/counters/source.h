/* One file that is being sampled: its history, its writer, and what the user is told about it. */
#pragma once

#include "counters/file.h"
#include "counters/history.h"

/* What the user asked for. */
struct sampling {
	uint64_t interval; /* in microseconds; 0 for one reading */
	uint64_t count;    /* of samples; 0 for no limit */
	const char *globs; /* joined by commas, or NULL */
	enum counter_parts parts;
	bool changes_only;
};

struct counter_source {
	char *name;       /* for rows and messages */
	const char *path; /* to follow to a new file, or NULL */
	struct counter_file file;
	struct history history;

	int writer;        /* a descriptor that gets readable when the writer exits, or -1 */
	bool is_finishing; /* the next sample is the last */
	bool is_finished;
	bool is_sampled; /* this time */

	enum snapshot_state told;
	uint64_t good_at; /* the time of the last sample without trouble */
};

/* All zeros is an empty list. */
struct counter_sources {
	struct counter_source *items;
	size_t count, capacity;
	bool has_process;
};

/* Add the files that an operand stands for, or report why there are none. */
void counter_sources_add(
	struct counter_sources *, const char *operand, const struct sampling *, struct report *);
void counter_sources_free(struct counter_sources *);

/* Take a sample, at a time in microseconds. */
void counter_source_sample(
	struct counter_source *, const struct sampling *, uint64_t time, struct report *);

/* Let the sample that was taken last be the last, so that its problem counts. */
void counter_source_finish(struct counter_source *, struct report *);
