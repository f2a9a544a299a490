/* The last two snapshots of one file, and how each counter got from the one to the other. */
#pragma once

#include "counters/snapshot.h"

struct trend {
	const struct counter *before; /* NULL if the counter is new in this run of the writer */
	int64_t delta;
	uint64_t version; /* new whenever the counter changes, and never 0 */
	bool is_changed;
	bool is_selected;
	bool is_held; /* until its name has been read twice alike */
};

struct generation {
	struct snapshot snapshot;
	struct trend *trends; /* one for each counter */
	size_t trend_capacity;
};

/* All zeros is an empty history. */
struct history {
	struct generation generations[2];
	size_t newest;
	bool is_at_rest; /* the two are alike, so a third like them would have the same trends */
	uint64_t last_version;
	struct buffer scratch;
};

/* How the newest snapshot came about. */
struct history_step {
	const char *globs; /* joined by commas; NULL selects every counter */
	bool is_other_file;
	bool is_last;
};

/* The older snapshot, to be filled again. */
struct snapshot *history_spare(struct history *);

/* Then make it the newest. Returns false if the writer has started again, so that all is new. */
bool history_advance(struct history *, const struct history_step *);

void history_free(struct history *);

static inline const struct generation *
history_now(const struct history *history)
{
	return &history->generations[history->newest];
}

static inline const struct generation *
history_before(const struct history *history)
{
	return &history->generations[!history->newest];
}

/* How much a 32-bit count has changed, even if it has wrapped. */
static inline int64_t
difference_of_32_bits(int64_t now, int64_t before)
{
	return (int32_t)((uint32_t)now - (uint32_t)before);
}
