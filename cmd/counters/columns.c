#include "columns.h"

#include "base/clock.h"

static struct value
value(const void *record, size_t)
{
	const struct reading *const reading = record;

	return reading->counter->unit == UNIT_STRING ? value_text(reading->counter->stored) :
						       value_signed(reading->value);
}

static struct value
unit(const void *record, size_t)
{
	const struct reading *const reading = record;

	return value_string(counter_unit_name(reading->counter->unit));
}

static struct value
delta(const void *record, size_t)
{
	const struct reading *const reading = record;

	return reading->has_delta && reading->counter->unit != UNIT_STRING ?
		value_signed(reading->delta) :
		value_none();
}

static struct value
samples(const void *record, size_t)
{
	const struct reading *const reading = record;

	return reading->counter->is_histogram ? value_signed(reading->samples) : value_none();
}

static struct value
seconds(const void *record, size_t)
{
	const struct reading *const reading = record;
	const uint64_t per_second = snapshot_units_per_second(
		reading->snapshot, reading->counter->unit);
	int64_t nanoseconds;

	if (per_second == NUMBER_NONE)
		return value_none();
	if (per_second == NUMBER_UNKNOWN ||
		!to_nanoseconds(reading->value, (int64_t)per_second, &nanoseconds))
		return value_unknown();
	return value_fixed(nanoseconds, 9);
}

static struct value
largest(const void *record, size_t)
{
	const struct reading *const reading = record;

	return reading->counter->is_per_thread ?
		value_signed(counter_largest_cell(reading->counter)) :
		value_none();
}

static const struct counter_thread *
thread_of(const struct reading *reading)
{
	return &reading->snapshot->threads[reading->part.first];
}

static struct value
thread_id(const void *record, size_t)
{
	return value_signed(thread_of(record)->tid);
}

static struct value
process_id(const void *record, size_t)
{
	return value_signed(thread_of(record)->pid);
}

static struct value
thread_name(const void *record, size_t)
{
	return value_text(thread_of(record)->name);
}

static struct value
slot(const void *record, size_t)
{
	const struct reading *const reading = record;

	return value_signed(reading->part.first + 1);
}

static struct value
low(const void *record, size_t)
{
	const struct reading *const reading = record;

	return value_signed(reading->part.first);
}

static struct value
high(const void *record, size_t)
{
	const struct reading *const reading = record;

	return value_signed((int64_t)reading->part.last + 1);
}

#define TIME_COLUMN \
	{ COL_TIME, SAMPLED, "with -i: microseconds since the first sample", \
		MEMBER(reading, time), .varies = PER_ROW }
#define CLOSING_COLUMNS \
	{ COL_DELTA, SAMPLED, "with -i: the change since the sample before", COMPUTED(delta), \
		.varies = PER_ITEM }, \
		{ COL_KIND, EXTRA, "counter, histogram, constant, monotonic, sparse and so on", \
			VIA(reading, counter, kind), .varies = PER_ITEM }, \
		{ COL_SOURCE, EXTRA, "the file or pid", VIA(reading, source, name), \
			.varies = PER_ITEM }, \
	{ \
		COL_EPOCH, EXTRA, "when it was read, in microseconds since 1970", \
			MEMBER(reading, epoch), .varies = PER_ROW \
	}

const struct column_def counter_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, "the name as it is stored", VIA(reading, counter, name),
		.varies = PER_ITEM },
	{ COL_VALUE, DEFAULT, "a number or a string; the sum of a histogram, or over threads",
		COMPUTED(value), .varies = PER_ITEM },
	{ COL_UNIT, DEFAULT, "bytes, ticks, events, hertz, string, count or ms", COMPUTED(unit),
		.varies = PER_ITEM },
	CLOSING_COLUMNS,
	{ COL_COUNT, EXTRA, "how many samples a histogram has", COMPUTED(samples),
		.varies = PER_ITEM },
	{ COL_SECONDS, EXTRA, "a value in ticks or ms, as seconds", COMPUTED(seconds),
		.varies = PER_ITEM },
	{ COL_MAX, EXTRA, "the largest value that one thread has", COMPUTED(largest),
		.varies = PER_ITEM },
	{},
};

const struct column_def thread_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, "the counter", VIA(reading, counter, name), .varies = PER_ITEM },
	{ COL_SLOT, DEFAULT, "the thread's slot, from 1", COMPUTED(slot), .varies = PER_ITEM },
	{ COL_PID, DEFAULT, "the last thread to have that slot", COMPUTED(thread_id),
		.varies = PER_ITEM },
	{ COL_TGID, DEFAULT, "its process", COMPUTED(process_id), .varies = PER_ITEM },
	{ COL_THREAD, DEFAULT, "its name, until it exits", COMPUTED(thread_name),
		.varies = PER_ITEM },
	{ COL_VALUE, DEFAULT, "the slot's share", COMPUTED(value), .varies = PER_ITEM },
	{ COL_UNIT, DEFAULT, "count or ms", COMPUTED(unit), .varies = PER_ITEM },
	CLOSING_COLUMNS,
	{ COL_SECONDS, EXTRA, "a value in ms, as seconds", COMPUTED(seconds), .varies = PER_ITEM },
	{},
};

const struct column_def bucket_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, "the histogram", VIA(reading, counter, name), .varies = PER_ITEM },
	{ COL_LOW, DEFAULT, "the bucket's least value", COMPUTED(low), .varies = PER_ITEM },
	{ COL_HIGH, DEFAULT, "the least value above it", COMPUTED(high), .varies = PER_ITEM },
	{ COL_COUNT, DEFAULT, "its samples", COMPUTED(samples), .varies = PER_ITEM },
	CLOSING_COLUMNS,
	{},
};

const struct column_def source_columns[] = {
	{ COL_PID, DEFAULT, "a process that has the file", MEMBER(found_source, pid) },
	{ COL_PROCESS, DEFAULT, "its name", MEMBER(found_source, process) },
	{ COL_TYPE, DEFAULT, "hsperfdata, pma, statstable or v8", MEMBER(found_source, family) },
	{ COL_SOURCE, DEFAULT, "a path to read it by", MEMBER(found_source, path) },
	{ COL_FILE, EXTRA, "its name as the process knows it", MEMBER(found_source, name) },
	{ COL_TEXT, EXTRA, "the process's command line", MEMBER(found_source, command) },
	{},
};
