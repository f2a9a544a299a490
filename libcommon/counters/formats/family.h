/*
 * What the reader of a family of counter files provides, and what it builds a snapshot with. To add
 * a family, write its file and list it here and in snapshot.c.
 */
#pragma once

#include "base/memory.h"
#include "counters/snapshot.h"

constexpr int MAGIC_SIZE = 4;

struct counter_family {
	const char *name;
	char magic[MAGIC_SIZE + 1];
	size_t header_size;
	enum counter_parts parts; /* that it stores */
	bool samples_only_rise;   /* so a histogram that shrinks belongs to a new run */

	/* These get a whole header, but may trust nothing in it. */
	uint64_t (*extent)(const char *header);
	void (*parse)(struct snapshot *, struct text file);
};

extern const struct counter_family family_hsperf, family_pma, family_statstable, family_v8;

/* That of a file that starts so, or NULL. */
const struct counter_family *counter_family_of(struct text start);

/* Room for one more, which the caller fills. It lasts until the next. */
static inline struct counter *
snapshot_add(struct snapshot *snapshot)
{
	if (unlikely(snapshot->count == snapshot->capacity))
		snapshot->counters = grow(snapshot->counters, &snapshot->capacity,
			snapshot->count + 256, sizeof(*snapshot->counters));
	return &snapshot->counters[snapshot->count++];
}

/* To the newest counter. */
static inline void
snapshot_add_part(struct snapshot *snapshot, struct counter_part part)
{
	struct counter *const counter = &snapshot->counters[snapshot->count - 1];

	if (part.value == 0)
		return;
	if (unlikely(snapshot->part_count == snapshot->part_capacity))
		snapshot->parts = grow(snapshot->parts, &snapshot->part_capacity,
			snapshot->part_count + 256, sizeof(*snapshot->parts));
	if (counter->part_count++ == 0)
		counter->first_part = (uint32_t)snapshot->part_count;
	snapshot->parts[snapshot->part_count++] = part;
}

/* Up to the first NUL, or all of a field that has none. */
static inline struct text
text_in_field(const char *field, size_t size)
{
	return (struct text){ field, strnlen(field, size) };
}

/* The convention of V8 and the StatsTable. */
static inline enum counter_unit
unit_of_prefix(struct text name)
{
	if (text_starts(name, "c:"))
		return UNIT_COUNT;
	return text_starts(name, "t:") ? UNIT_MILLISECONDS : UNIT_UNKNOWN;
}
