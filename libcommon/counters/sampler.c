#include "counters/sampler.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/memory.h"

struct sampler {
	const struct sampling *sampling;
	struct report *report;
	struct counter_sources sources;
	size_t unfinished;
	struct pollfd *writers; /* one for each source */

	uint64_t start, due; /* on the monotonic clock */
	uint64_t taken;      /* samples on the schedule */
	bool *is_sampled;    /* for each source, this time */
	bool has_counters;

	size_t next_source;
	struct readings readings;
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
		.readings.reading.is_one_of_several = sources.count > 1,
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
	if (sampler->has_counters && !sampler->readings.has_selected &&
		sampler->sampling->globs != NULL)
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
	sampler->readings.reading.time = now - sampler->start;
	sampler->readings.reading.epoch = clock_microseconds(CLOCK_REALTIME);
	sampler->next_source = 0;
	for (size_t i = 0; i < sampler->sources.count; i++) {
		struct counter_source *const source = &sampler->sources.items[i];

		source->is_finishing |= sampling->interval == 0 ||
			sampler->taken == sampling->count;
		sampler->is_sampled[i] = !source->is_finished && (is_due || source->is_finishing);
		if (!sampler->is_sampled[i])
			continue;
		counter_source_sample(
			source, sampling, sampler->readings.reading.time, sampler->report);
		if (source->is_finished) {
			sampler->writers[i].fd = -1;
			sampler->unfinished--;
		}
	}
	return true;
}

const struct reading *
sampler_next(struct sampler *sampler)
{
	const struct reading *reading;

	while ((reading = readings_next(&sampler->readings)) == NULL &&
		sampler->next_source < sampler->sources.count) {
		const size_t i = sampler->next_source++;

		if (!sampler->is_sampled[i])
			continue;
		readings_start(&sampler->readings, &sampler->sources.items[i], sampler->sampling);
		sampler->has_counters |= sampler->readings.count > 0;
	}
	return reading;
}
