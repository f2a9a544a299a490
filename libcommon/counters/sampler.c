#include "counters/sampler.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/memory.h"

/* The parts of a counter that have yet to be read, in one snapshot. */
struct part_run {
	const struct counter_part *at, *end;
};

struct sampler {
	const struct sampling *sampling;
	struct report *report;
	struct counter_sources sources;
	size_t unfinished;
	struct pollfd *writers; /* one for each source */

	uint64_t start, due; /* on the monotonic clock */
	uint64_t taken;      /* samples on the schedule */
	bool *is_sampled;    /* for each source, this time */
	bool has_selected, has_counters;

	size_t source_at, counter_at;
	struct part_run parts, earlier_parts;
	struct reading reading;
};

struct sampler *
sampler_open(const char *const operands[], size_t count, const struct sampling *sampling,
	struct report *report)
{
	struct counter_sources sources = { 0 };

	for (size_t i = 0; i < count; i++)
		counter_sources_add(&sources, operands[i], sampling, report);
	if (sources.count == 0)
		return NULL;

	struct sampler *const sampler = allocate(1, sizeof(*sampler));

	*sampler = (struct sampler){
		.sampling = sampling,
		.report = report,
		.sources = sources,
		.unfinished = sources.count,
		.writers = allocate(sources.count, sizeof(*sampler->writers)),
		.is_sampled = allocate(sources.count, sizeof(*sampler->is_sampled)),
		.reading.is_one_of_several = sources.count > 1,
	};
	for (size_t i = 0; i < sources.count; i++)
		sampler->writers[i] = (struct pollfd){ sources.items[i].writer, POLLIN, 0 };
	/* By default the kernel may wake us 50 microseconds late, half of the shortest interval. */
	if (sampling->interval > 0)
		(void)prctl(PR_SET_TIMERSLACK, 1UL);
	return sampler;
}

void
sampler_close(struct sampler *sampler)
{
	if (sampler->has_counters && !sampler->has_selected && sampler->sampling->globs != NULL)
		report_add(sampler->report, STATUS_OK, "no counter matches %s",
			sampler->sampling->globs);
	counter_sources_free(&sampler->sources);
	free(sampler->writers);
	free(sampler->is_sampled);
	free(sampler);
}

uint64_t
sampler_time_left(const struct sampler *sampler)
{
	const uint64_t now = clock_microseconds(CLOCK_MONOTONIC);

	return sampler->unfinished > 0 ? sampler->due - min_u64(sampler->due, now) : NUMBER_NONE;
}

/* Returns false if a writer's exit came first. */
static bool
wait_until_due(struct sampler *sampler)
{
	int exits;

	do {
		const struct timespec left = timespec_of(sampler_time_left(sampler));

		exits = ppoll(sampler->writers, sampler->sources.count, &left, NULL);
	} while (exits < 0 && sampler_time_left(sampler) > 0);
	for (size_t i = 0; exits > 0 && i < sampler->sources.count; i++)
		sampler->sources.items[i].is_finishing |= sampler->writers[i].revents != 0;
	return exits <= 0 || sampler_time_left(sampler) == 0;
}

/* Samples keep to multiples of the interval. After a delay, those that are past are left out. */
static void
schedule_next(struct sampler *sampler, uint64_t now)
{
	const uint64_t interval = sampler->sampling->interval;

	if (sampler->taken++ == 0)
		sampler->start = now;
	if (interval > 0)
		sampler->due = now + interval - (now - sampler->start) % interval;
}

bool
sampler_take(struct sampler *sampler)
{
	if (sampler->unfinished == 0)
		return false;

	const struct sampling *const sampling = sampler->sampling;
	const bool is_due = sampler->taken == 0 || wait_until_due(sampler);
	const uint64_t now = clock_microseconds(CLOCK_MONOTONIC);

	if (is_due)
		schedule_next(sampler, now);
	sampler->reading.time = now - sampler->start;
	sampler->reading.epoch = clock_microseconds(CLOCK_REALTIME);
	sampler->source_at = sampler->counter_at = 0;
	for (size_t i = 0; i < sampler->sources.count; i++) {
		struct counter_source *const source = &sampler->sources.items[i];

		source->is_finishing |= sampling->interval == 0 ||
			sampler->taken == sampling->count;
		sampler->is_sampled[i] = !source->is_finished && (is_due || source->is_finishing);
		if (!sampler->is_sampled[i])
			continue;
		counter_source_sample(source, sampling, sampler->reading.time, sampler->report);
		if (source->is_finished) {
			sampler->writers[i].fd = -1;
			sampler->unfinished--;
		}
	}
	return true;
}

/* Move the reading to the next counter that is to be shown. Returns false after the last. */
static bool
next_counter(struct sampler *sampler)
{
	struct reading *const reading = &sampler->reading;

	for (; sampler->source_at < sampler->sources.count; sampler->source_at++) {
		const struct counter_source *const source =
			&sampler->sources.items[sampler->source_at];
		const struct generation *const now = history_now(&source->history);
		const size_t count = sampler->is_sampled[sampler->source_at] ? now->snapshot.count :
									       0;

		while (sampler->counter_at < count) {
			const size_t i = sampler->counter_at++;

			sampler->has_counters = true;
			if (!now->trends[i].is_selected || now->trends[i].is_held)
				continue;
			sampler->has_selected = true;
			reading->source = source;
			reading->snapshot = &now->snapshot;
			reading->counter = &now->snapshot.counters[i];
			reading->trend = &now->trends[i];
			reading->has_delta = now->trends[i].before != NULL;
			return true;
		}
		sampler->counter_at = 0;
	}
	return false;
}

static struct part_run
parts_of(const struct snapshot *snapshot, const struct counter *counter)
{
	if (counter == NULL || counter->part_count == 0)
		return (struct part_run){ 0 };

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

static bool
next_part(struct sampler *sampler)
{
	struct reading *const reading = &sampler->reading;

	while (sampler->parts.at == sampler->parts.end &&
		sampler->earlier_parts.at == sampler->earlier_parts.end) {
		if (!next_counter(sampler))
			return false;
		sampler->parts = parts_of(reading->snapshot, reading->counter);
		sampler->earlier_parts = parts_of(
			&history_before(&reading->source->history)->snapshot,
			reading->trend->before);
	}
	take_part(reading, &sampler->parts, &sampler->earlier_parts);
	return true;
}

const struct reading *
sampler_next(struct sampler *sampler)
{
	const struct sampling *const sampling = sampler->sampling;
	struct reading *const reading = &sampler->reading;

	while (sampling->parts != PARTS_NONE && next_part(sampler))
		if (!sampling->changes_only || reading->delta != 0)
			return reading;
	while (sampling->parts == PARTS_NONE && next_counter(sampler)) {
		if (sampling->changes_only && !reading->trend->is_changed)
			continue;
		reading->value = reading->counter->value;
		reading->samples = reading->counter->samples;
		reading->delta = reading->trend->delta;
		reading->stamp = reading->trend->is_changed ? 0 : reading->trend->stamp;
		return reading;
	}
	return NULL;
}
