#include "counters/sampler.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/memory.h"

/* Samples that are late by up to so many microseconds are made up for. */
constexpr size_t CATCH_UP_LIMIT = 100000;

struct sampler {
	const struct sampling *sampling;
	struct report *report;
	const char *const *operands; /* that are yet to be opened */
	size_t operand_count;

	struct counter_sources sources;
	size_t unfinished;
	struct pollfd *writers; /* one for each source */
	size_t writer_capacity;

	uint64_t start, due; /* on the monotonic clock */
	uint64_t taken;      /* samples on the schedule */
	bool has_counters;

	size_t next_source;
	struct readings readings;
};

/* A lone reading takes one operand at a time, so there can be any number. False if none is left. */
static bool
open_sources(struct sampler *sampler)
{
	struct counter_sources *const sources = &sampler->sources;

	if (sampler->operand_count == 0)
		return false;
	counter_sources_free(sources);
	while (sampler->operand_count > 0 &&
		(sampler->sampling->interval > 0 || sources->count == 0)) {
		counter_sources_add(
			sources, *sampler->operands++, sampler->sampling, sampler->report);
		sampler->operand_count--;
	}
	sampler->writers = grow(sampler->writers, &sampler->writer_capacity, sources->count,
		sizeof(*sampler->writers));
	for (size_t i = 0; i < sources->count; i++)
		sampler->writers[i] = (struct pollfd){ sources->items[i].writer, POLLIN, 0 };
	sampler->readings.reading.is_one_of_several = sources->count > 1;
	sampler->unfinished = sources->count;
	sampler->taken = 0;
	return sources->count > 0;
}

struct sampler *
sampler_open(const char *const operands[], size_t count, const struct sampling *sampling,
	struct report *report)
{
	struct sampler *const sampler = allocate(1, sizeof(*sampler));

	*sampler = (struct sampler){
		.sampling = sampling, .report = report, .operands = operands, .operand_count = count
	};
	if (!open_sources(sampler)) {
		sampler_close(sampler);
		return nullptr;
	}
	/* By default the kernel may wake us 50 microseconds late, half of the shortest interval. */
	if (sampling->interval > 0)
		(void)prctl(PR_SET_TIMERSLACK, 1UL);
	return sampler;
}

void
sampler_close(struct sampler *sampler)
{
	const char *const globs = sampler->sampling->globs;

	for (size_t i = 0; i < sampler->sources.count; i++)
		counter_source_finish(&sampler->sources.items[i], sampler->report);
	if (sampler->has_counters && !sampler->readings.has_selected && globs != nullptr)
		report_add(sampler->report, STATUS_OK, "no counter matches %s", globs);
	else if (!sampler->has_counters && sampler->sources.has_process &&
		sampler->report->status == STATUS_OK)
		report_add(sampler->report, STATUS_OK,
			"found only files without counters, as in a headless Chromium");
	counter_sources_free(&sampler->sources);
	free(sampler->writers);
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

		exits = ppoll(sampler->writers, sampler->sources.count, &left, nullptr);
	} while (exits < 0 && sampler_time_left(sampler) > 0);
	for (size_t i = 0; exits > 0 && i < sampler->sources.count; i++)
		sampler->sources.items[i].is_finishing |= sampler->writers[i].revents != 0;
	return exits <= 0 || sampler_time_left(sampler) == 0;
}

/* Samples are due at multiples of the interval, however long each takes. */
static void
schedule_next(struct sampler *sampler, uint64_t now)
{
	const uint64_t interval = sampler->sampling->interval;

	if (sampler->taken++ == 0)
		sampler->start = sampler->due = now;
	if (now > sampler->due + CATCH_UP_LIMIT)
		sampler->due = now - (now - sampler->start) % interval;
	sampler->due += interval;
}

bool
sampler_take(struct sampler *sampler)
{
	if (sampler->unfinished == 0 && !open_sources(sampler))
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
		source->is_sampled = !source->is_finished && (is_due || source->is_finishing);
		if (!source->is_sampled)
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

	while ((reading = readings_next(&sampler->readings)) == nullptr &&
		sampler->next_source < sampler->sources.count) {
		const struct counter_source *const source =
			&sampler->sources.items[sampler->next_source++];

		if (!source->is_sampled)
			continue;
		readings_start(&sampler->readings, source, sampler->sampling);
		sampler->has_counters |= sampler->readings.count > 0;
	}
	return reading;
}
