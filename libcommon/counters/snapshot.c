#include "counters/snapshot.h"

#include <stdio.h>
#include <stdlib.h>

#include "counters/formats/family.h"
#include "io/input.h"
#include "magic/magic.h"

/* Enough for any header, and to tell a file that is still blank from one of another kind. */
constexpr int FIRST_EXTENT = 4096;

static const struct counter_family *const families[] = { &family_hsperf, &family_pma,
	&family_statstable, &family_v8 };

const struct counter_family *
counter_family_of(struct text start)
{
	for (size_t i = 0; i < countof(families); i++)
		if (text_starts(start, families[i]->magic))
			return families[i];
	return nullptr;
}

uint64_t
snapshot_used_size(struct text start)
{
	const struct counter_family *const family = counter_family_of(start);

	if (family == nullptr || start.length < family->header_size)
		return FIRST_EXTENT;
	return max_u64(family->extent(start.bytes), FIRST_EXTENT);
}

void
snapshot_note(struct snapshot *snapshot, enum snapshot_state state, const char *format, ...)
{
	va_list arguments;

	if (state <= snapshot->state)
		return;
	snapshot->state = state;
	va_start(arguments, format);
	(void)vsnprintf(snapshot->problem, sizeof(snapshot->problem), format, arguments);
	va_end(arguments);
}

static bool
is_cut_magic(struct text bytes)
{
	for (size_t i = 0; i < countof(families); i++)
		if (bytes.length < MAGIC_SIZE &&
			memcmp(bytes.bytes, families[i]->magic, bytes.length) == 0)
			return true;
	return false;
}

/* A writer may store its magic last, and no header is longer than this. */
static bool
is_blank_header(struct text bytes)
{
	static const char zeros[64];

	return memcmp(bytes.bytes, zeros, min_u64(bytes.length, sizeof(zeros))) == 0;
}

static void
note_lack_of_header(struct snapshot *snapshot, struct text bytes)
{
	if (bytes.length == 0 || is_blank_header(bytes)) {
		snapshot_note(snapshot, SNAPSHOT_STARTING, "is %s: no writer has started yet",
			bytes.length == 0 ? "empty" : "blank");
	} else if (snapshot->family != nullptr || is_cut_magic(bytes)) {
		snapshot_note(snapshot, SNAPSHOT_DAMAGED, "byte %zu: file ends inside its header",
			bytes.length);
	} else {
		snapshot_note(snapshot, SNAPSHOT_REFUSED, "%s",
			magic_advice(bytes, FILE_COUNTERS,
				"is no counter file of V8, Chromium or HotSpot"));
	}
}

void
snapshot_parse(struct snapshot *snapshot, enum counter_parts wanted)
{
	const struct text bytes = buffer_text(&snapshot->bytes);
	const struct counter_family *const family = counter_family_of(bytes);

	arena_free(&snapshot->texts);
	snapshot->family = family;
	snapshot->wanted_parts = wanted;
	snapshot->count = snapshot->part_count = 0;
	snapshot->ticks_per_second = snapshot->run = 0;
	snapshot->has_exited = false;
	snapshot->state = SNAPSHOT_WHOLE;

	if (family == nullptr || bytes.length < family->header_size)
		note_lack_of_header(snapshot, bytes);
	else if (wanted != PARTS_NONE && wanted != family->parts)
		snapshot_note(snapshot, SNAPSHOT_REFUSED, "%s",
			wanted == PARTS_THREADS ? "only a StatsTable keeps its threads apart" :
						  "only a .pma file stores buckets");
	else
		family->parse(snapshot, bytes);
}

void
snapshot_free(struct snapshot *snapshot)
{
	buffer_free(&snapshot->bytes);
	free(snapshot->counters);
	free(snapshot->parts);
	free(snapshot->threads);
	arena_free(&snapshot->texts);
}

const char *
counter_unit_name(enum counter_unit unit)
{
	static const char *const names[] = {
		[UNIT_NONE] = "",
		[UNIT_BYTES] = "bytes",
		[UNIT_TICKS] = "ticks",
		[UNIT_EVENTS] = "events",
		[UNIT_STRING] = "string",
		[UNIT_HERTZ] = "hertz",
		[UNIT_COUNT] = "count",
		[UNIT_MILLISECONDS] = "ms",
	};

	return names[unit];
}

int64_t
counter_largest_cell(const struct counter *counter)
{
	int32_t largest = INT32_MIN;

	for (size_t offset = 0; offset < counter->stored.length; offset += CELL_SIZE)
		if (counter_cell(counter, offset) > largest)
			largest = counter_cell(counter, offset);
	return largest;
}

uint64_t
snapshot_units_per_second(const struct snapshot *snapshot, enum counter_unit unit)
{
	if (unit == UNIT_MILLISECONDS)
		return 1000;
	if (unit == UNIT_TICKS && snapshot->ticks_per_second > 0)
		return (uint64_t)snapshot->ticks_per_second;
	return unit == UNIT_TICKS || unit == UNIT_UNKNOWN ? NUMBER_UNKNOWN : NUMBER_NONE;
}
