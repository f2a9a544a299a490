/* The columns of counters: those that each kind of row offers, and their values. */
#pragma once

#include "base/clock.h"
#include "counters/discover.h"
#include "counters/readings.h"
#include "tsv/write/value.h"

/* clang-format off */
#define TIME_COLUMN { COL_TIME, SAMPLED, 0, "with -i: microseconds since the first sample" }
#define CLOSING_COLUMNS \
	{ COL_DELTA, SAMPLED, 0, "with -i: the change since the sample before" }, \
	{ COL_KIND, EXTRA, 0, "counter, histogram, constant, monotonic, sparse and so on" }, \
	{ COL_SOURCE, EXTRA, 0, "the file or pid" }, \
	{ COL_EPOCH, EXTRA, 0, "when it was read, in microseconds since 1970" }
/* clang-format on */

static const struct column_def counter_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, 0, "the name as it is stored" },
	{ COL_VALUE, DEFAULT, 0, "a number or a string; the sum of a histogram, or over threads" },
	{ COL_UNIT, DEFAULT, 0, "bytes, ticks, events, hertz, string, count or ms" },
	CLOSING_COLUMNS,
	{ COL_COUNT, EXTRA, 0, "how many samples a histogram has" },
	{ COL_SECONDS, EXTRA, 0, "a value in ticks or ms, as seconds" },
	{ COL_MAX, EXTRA, 0, "the largest value that one thread has" },
	{},
};

static const struct column_def thread_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, 0, "the counter" },
	{ COL_SLOT, DEFAULT, 0, "the thread's slot, from 1" },
	{ COL_PID, DEFAULT, 0, "the last thread to have that slot" },
	{ COL_TGID, DEFAULT, 0, "its process" },
	{ COL_THREAD, DEFAULT, 0, "its name, until it exits" },
	{ COL_VALUE, DEFAULT, 0, "the slot's share" },
	{ COL_UNIT, DEFAULT, 0, "count or ms" },
	CLOSING_COLUMNS,
	{ COL_SECONDS, EXTRA, 0, "a value in ms, as seconds" },
	{},
};

static const struct column_def bucket_columns[] = {
	TIME_COLUMN,
	{ COL_NAME, DEFAULT, 0, "the histogram" },
	{ COL_LOW, DEFAULT, 0, "the bucket's least value" },
	{ COL_HIGH, DEFAULT, 0, "the least value above it" },
	{ COL_COUNT, DEFAULT, 0, "its samples" },
	CLOSING_COLUMNS,
	{},
};

static const struct column_def source_columns[] = {
	{ COL_PID, DEFAULT, 0, "a process that has the file" },
	{ COL_PROCESS, DEFAULT, 0, "its name" },
	{ COL_TYPE, DEFAULT, 0, "hsperfdata, pma, statstable or v8" },
	{ COL_SOURCE, DEFAULT, 0, "a path to read it by" },
	{ COL_FILE, EXTRA, 0, "its name as the process knows it" },
	{ COL_TEXT, EXTRA, 0, "the process's command line" },
	{},
};

static struct value
seconds_field(const struct reading *reading)
{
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
reading_field(const void *record, enum column column)
{
	const struct reading *const reading = record;
	const struct counter *const counter = reading->counter;
	const bool is_string = counter->unit == UNIT_STRING;

	switch (column) {
	case COL_TIME:
		return value_number(reading->time);
	case COL_NAME:
		return value_text(counter->name);
	case COL_VALUE:
		return is_string ? value_text(counter->stored) : value_signed(reading->value);
	case COL_UNIT:
		return value_string(counter_unit_name(counter->unit));
	case COL_DELTA:
		return reading->has_delta && !is_string ? value_signed(reading->delta) :
							  value_none();
	case COL_KIND:
		return value_string(counter->kind);
	case COL_SOURCE:
		return value_string(reading->source->name);
	case COL_EPOCH:
		return value_number(reading->epoch);
	case COL_COUNT:
		return counter->is_histogram ? value_signed(reading->samples) : value_none();
	case COL_SECONDS:
		return seconds_field(reading);
	case COL_MAX:
		return counter->is_per_thread ? value_signed(counter_largest_cell(counter)) :
						value_none();
	case COL_SLOT:
		return value_signed(reading->part.first + 1);
	case COL_PID:
		return value_signed(reading->snapshot->threads[reading->part.first].tid);
	case COL_TGID:
		return value_signed(reading->snapshot->threads[reading->part.first].pid);
	case COL_THREAD:
		return value_text(reading->snapshot->threads[reading->part.first].name);
	case COL_LOW:
		return value_signed(reading->part.first);
	case COL_HIGH:
		return value_signed((int64_t)reading->part.last + 1);
	default:
		return value_none();
	}
}

static struct value
source_field(const void *record, enum column column)
{
	const struct found_source *const source = record;

	switch (column) {
	case COL_PID:
		return value_number(source->pid);
	case COL_PROCESS:
		return value_text(source->process);
	case COL_TYPE:
		return value_string(source->family);
	case COL_SOURCE:
		return value_string(source->path);
	case COL_FILE:
		return value_string(source->name);
	default:
		return value_text(source->command);
	}
}
