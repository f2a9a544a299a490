/* The counters in one copy of a file, whatever its family. counters(5) has the formats. */
#pragma once

#include "base/arena.h"
#include "base/number.h"
#include "base/report.h"

enum counter_unit {
	UNIT_UNKNOWN,
	UNIT_NONE,
	UNIT_BYTES,
	UNIT_TICKS,
	UNIT_EVENTS,
	UNIT_STRING,
	UNIT_HERTZ,
	UNIT_COUNT,
	UNIT_MILLISECONDS,
};

/* The signed 32-bit cells of V8 and the StatsTable. Each wraps by itself. */
constexpr size_t CELL_SIZE = 4;

/* Pointers belong to the snapshot. */
struct counter {
	struct text name;
	struct text stored; /* a string's text, the cells that value is the sum of, or empty */
	const char *kind;   /* NULL if it is unknown */
	int64_t value;
	int64_t samples;   /* of a histogram, whose value is their sum */
	uint32_t position; /* rises through the file, and stays in later snapshots */
	uint32_t first_part, part_count;
	enum counter_unit unit;
	bool is_histogram;
	bool is_per_thread; /* it has a cell for each thread */
	bool is_gauge;      /* known to be a level, rather than a running total */
	bool is_maximum;    /* each cell is a thread's largest sample */
	bool is_unfinished; /* the writer may still be copying the name */
};

/* A thread's cell or a histogram's bucket. Those that are 0 are left out. */
struct counter_part {
	int32_t first, last; /* the slot, twice, or the bucket's bounds; first rises in a counter */
	int64_t value;
};

enum counter_parts { PARTS_NONE, PARTS_THREADS, PARTS_BUCKETS };

/* The last thread to own a slot. */
struct counter_thread {
	struct text name; /* empty if it has exited */
	int32_t tid, pid;
};

/* In order of gravity. */
enum snapshot_state {
	SNAPSHOT_WHOLE,
	SNAPSHOT_PENDING,    /* an entry is announced, but not yet written */
	SNAPSHOT_ODD,        /* worth a warning, but no counter is known to be missing */
	SNAPSHOT_OVERFLOWED, /* the writer says that it had no room for some counters */
	SNAPSHOT_DAMAGED,    /* the counters that were found are good, but there are more */
	SNAPSHOT_STARTING,   /* the writer is not ready */
	SNAPSHOT_REFUSED,    /* of another kind, or unreadable */
};

/* All zeros is an empty snapshot. */
struct snapshot {
	struct buffer bytes;
	const struct counter_family *family; /* NULL if the bytes are of none */
	enum counter_parts wanted_parts;

	struct counter *counters;
	size_t count, capacity;
	struct counter_part *parts;
	size_t part_count, part_capacity;
	struct counter_thread *threads; /* by slot, from 0, if their parts are wanted */
	size_t thread_capacity;
	struct arena texts;

	int64_t ticks_per_second; /* 0 if it is unknown */
	int64_t run;              /* tells one run of the writer from the next, or is 0 */
	bool has_exited;          /* the writer says so */

	enum snapshot_state state;
	char problem[120]; /* the first of the gravest kind */
};

/* How many bytes to read of a file that starts so. With more of them it may ask for more. */
uint64_t snapshot_used_size(struct text start);

/* Find the counters in the bytes. */
void snapshot_parse(struct snapshot *, enum counter_parts wanted);
void snapshot_free(struct snapshot *);

/* Record a problem, unless one as grave has been. */
void snapshot_note(struct snapshot *, enum snapshot_state, const char *format, ...) PRINTF_LIKE(3);

/* Empty for none, and NULL if it is unknown. */
const char *counter_unit_name(enum counter_unit);

static inline bool
counter_has_cells(const struct counter *counter)
{
	return counter->unit != UNIT_STRING && counter->stored.length > 0;
}

static inline int32_t
counter_cell(const struct counter *counter, size_t offset)
{
	return (int32_t)load_le32(counter->stored.bytes + offset);
}

/* The counter must have cells. */
int64_t counter_largest_cell(const struct counter *);

/* How many of a unit make a second: NUMBER_NONE if it is no time, or NUMBER_UNKNOWN. */
uint64_t snapshot_units_per_second(const struct snapshot *, enum counter_unit);
