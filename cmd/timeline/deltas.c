#include "deltas.h"

#include "render/json.h"

/* The shortest gaps are of one interval, but for a few in which a late sampler catches up. */
constexpr unsigned SHORTEST_QUARTER = 4;

void
deltas_init(struct deltas *deltas, struct timeline *timeline)
{
	*deltas = (struct deltas){ .timeline = timeline };
	table_init(&deltas->counters, sizeof(uint64_t));
}

/* If a counter has had no row for at least so many quarters of an interval. */
static void
fall_to_zero(struct deltas *deltas, uint32_t id, unsigned quarters)
{
	const uint64_t changed = *(const uint64_t *)table_value(&deltas->counters, id) - 1;
	const uint64_t interval = gaps_quantile(&deltas->gaps, SHORTEST_QUARTER);
	struct timeline_sample zero = {
		.time = changed + interval, .value = text_of("0"), .is_number = true
	};
	struct text key = table_key(&deltas->counters, id);

	if (deltas->has_zeros || interval == 0 || changed >= deltas->time ||
		(double)(deltas->time - changed) < (double)interval * quarters / 4)
		return;
	(void)text_split(&key, '\t', &zero.source);
	(void)text_split(&key, '\t', &zero.name);
	(void)text_split(&key, '\t', &zero.part);
	zero.unit = key;
	timeline_add_sample(deltas->timeline, &zero);
	deltas->interval = interval;
}

void
deltas_see(struct deltas *deltas, const struct timeline_sample *sample)
{
	constexpr unsigned SAMPLE_MISSED = 7;

	deltas->has_zeros |= text_is(sample->value, "0");
	if (deltas->has_zeros)
		return;
	if (deltas->has_time && sample->time > deltas->time)
		gaps_add(&deltas->gaps, sample->time - deltas->time);
	deltas->time = sample->time;
	deltas->has_time = true;
	deltas->key.length = 0;
	buffer_printf(&deltas->key, "%.*s\t%.*s\t%.*s\t%.*s", TEXT_FORMAT(sample->source),
		TEXT_FORMAT(sample->name), TEXT_FORMAT(sample->part), TEXT_FORMAT(sample->unit));

	const uint32_t id = table_intern(&deltas->counters, buffer_text(&deltas->key));

	fall_to_zero(deltas, id, SAMPLE_MISSED);
	*(uint64_t *)table_value(
		&deltas->counters, id) = json_is_number(sample->value) ? sample->time + 1 : 0;
}

void
deltas_finish(struct deltas *deltas)
{
	constexpr unsigned LATER_SAMPLE = 3;

	for (uint32_t id = 0; (id = table_next(&deltas->counters, id)) != 0;)
		fall_to_zero(deltas, id, LATER_SAMPLE);
	table_free(&deltas->counters);
	buffer_free(&deltas->key);
}
