#include "watch.h"

#include "dashboard.h"

/* The change of what the line's rate is of. The reading must have a delta. */
static int64_t
shown_delta(const struct reading *reading)
{
	const struct counter *const now = reading->counter;
	const struct counter *const before = reading->trend->before;

	if (now->is_histogram)
		return difference_of_32_bits(now->samples, before->samples);
	if (now->is_maximum)
		return counter_largest_cell(now) - counter_largest_cell(before);
	return reading->delta;
}

static struct measurement
measure(const struct reading *reading)
{
	const struct counter *const counter = reading->counter;
	const uint64_t per_second = snapshot_units_per_second(reading->snapshot, counter->unit);
	struct measurement measurement = {
		.time = reading->time,
		.group = reading->is_one_of_several ? path_base(text_of(reading->source->name)) :
						      text_of(""),
		.name = counter->name,
		.string = counter->unit == UNIT_STRING ? counter->stored : (struct text){},
		.value = counter->is_maximum ? counter_largest_cell(counter) : counter->value,
		.scale = counter->unit == UNIT_BYTES ? SCALE_BYTES : SCALE_PLAIN,
		.unit = counter_unit_name(counter->unit),
		.samples = counter->samples,
		.has_samples = counter->is_histogram,
		.delta = reading->has_delta ? shown_delta(reading) : 0,
		.has_delta = reading->has_delta,
		.is_changed = reading->trend->is_changed,
		.is_gauge = counter->is_gauge,
		.is_final = reading->source->is_finished,
	};

	if (per_second < NUMBER_NONE) {
		measurement.scale = SCALE_SECONDS;
		measurement.per_second = (double)per_second;
	}
	return measurement;
}

void
watch(struct sampler *sampler, bool changes_only, bool is_counted, struct report *report)
{
	struct dashboard *const dashboard = dashboard_open(changes_only, report);

	if (dashboard == nullptr)
		return;

	for (bool is_first = true; sampler_take(sampler); is_first = false) {
		dashboard_begin(dashboard);
		for (const struct reading *reading; (reading = sampler_next(sampler)) != nullptr;) {
			const struct measurement measurement = measure(reading);

			dashboard_set(dashboard, (uintptr_t)reading->source,
				reading->counter->position, &measurement);
		}

		const uint64_t left = sampler_time_left(sampler);
		const bool stays = left != NUMBER_NONE ||
			(is_first && !is_counted && report->status != STATUS_FAILED);

		if (!stays || !dashboard_show(dashboard, left))
			break;
	}
	dashboard_close(dashboard);
}
