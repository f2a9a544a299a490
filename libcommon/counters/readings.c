#include "counters/readings.h"

void
readings_start(struct readings *readings, const struct counter_source *source,
	const struct sampling *sampling)
{
	const struct generation *const now = history_now(&source->history);

	readings->reading.source = source;
	readings->reading.snapshot = &now->snapshot;
	readings->trends = now->trends;
	readings->at = 0;
	readings->count = sampling->changes_only && source->history.is_at_rest ?
		0 :
		now->snapshot.count;
	readings->wants_parts = sampling->parts != PARTS_NONE;
	readings->changes_only = sampling->changes_only;
}

/* Move the reading to the next counter that is to be shown. Returns false after the last. */
static ALWAYS_INLINE bool
next_counter(struct readings *readings, bool changes_only)
{
	struct reading *const reading = &readings->reading;

	for (size_t i = readings->at; i < readings->count; i++) {
		const struct trend *const trend = &readings->trends[i];

		if (!trend->is_selected || trend->is_held || (changes_only && !trend->is_changed))
			continue;
		readings->at = i + 1;
		readings->has_selected = true;
		reading->counter = &reading->snapshot->counters[i];
		reading->trend = trend;
		reading->has_delta = trend->before != nullptr;
		return true;
	}
	readings->at = readings->count;
	return false;
}

static struct part_run
parts_of(const struct snapshot *snapshot, const struct counter *counter)
{
	if (counter == nullptr || counter->part_count == 0)
		return (struct part_run){};

	const struct counter_part *const first = &snapshot->parts[counter->first_part];

	return (struct part_run){ first, first + counter->part_count };
}

/* Merge the parts of two samples. One that has gone back to 0 is read once more, as 0. */
static void
take_part(struct reading *reading, struct part_run *now, struct part_run *before)
{
	const int64_t now_first = now->at != now->end ? now->at->first : INT64_MAX;
	const int64_t before_first = before->at != before->end ? before->at->first : INT64_MAX;
	int64_t earlier = 0;

	reading->value = 0;
	if (before_first <= now_first) {
		reading->part = *before->at++;
		earlier = reading->part.value;
	}
	if (now_first <= before_first) {
		reading->part = *now->at++;
		reading->value = reading->part.value;
	}
	reading->samples = reading->value;
	reading->delta = difference_of_32_bits(reading->value, earlier);
}

static const struct reading *
next_part(struct readings *readings)
{
	struct reading *const reading = &readings->reading;
	struct part_run *const now = &readings->parts;
	struct part_run *const before = &readings->earlier_parts;

	do {
		while (now->at == now->end && before->at == before->end) {
			if (!next_counter(readings, false))
				return nullptr;
			*now = parts_of(reading->snapshot, reading->counter);
			*before = parts_of(&history_before(&reading->source->history)->snapshot,
				reading->trend->before);
		}
		take_part(reading, now, before);
	} while (readings->changes_only && reading->delta == 0);
	return reading;
}

const struct reading *
readings_next(struct readings *readings)
{
	struct reading *const reading = &readings->reading;

	if (readings->wants_parts)
		return next_part(readings);
	if (!next_counter(readings, readings->changes_only))
		return nullptr;
	reading->value = reading->counter->value;
	reading->samples = reading->counter->samples;
	reading->delta = reading->trend->delta;
	reading->version = reading->trend->is_changed ? 0 : reading->trend->version;
	return reading;
}
