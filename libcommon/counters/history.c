#include "counters/history.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "counters/formats/family.h"

struct snapshot *
history_spare(struct history *history)
{
	return &history->generations[!history->newest].snapshot;
}

void
history_free(struct history *history)
{
	for (size_t i = 0; i < countof(history->generations); i++) {
		snapshot_free(&history->generations[i].snapshot);
		free(history->generations[i].trends);
	}
	buffer_free(&history->scratch);
}

static bool
matches_any(struct buffer *strings, const char *globs, struct text name)
{
	struct text rest = text_of(globs);
	struct text glob;

	while (text_split(&rest, ',', &glob)) {
		strings->length = 0;
		buffer_add(strings, glob);
		buffer_add_byte(strings, '\0');
		buffer_add(strings, name);
		buffer_add_byte(strings, '\0');
		if (fnmatch(strings->bytes, strings->bytes + glob.length + 1, 0) == 0)
			return true;
	}
	return false;
}

static struct trend
start_trend(struct history *history, const char *globs, const struct counter *counter)
{
	return (struct trend){
		.version = ++history->last_version,
		.is_changed = true,
		.is_selected = globs == nullptr ||
			matches_any(&history->scratch, globs, counter->name),
	};
}

static int64_t
difference(const struct counter *now, const struct counter *before)
{
	int64_t sum = 0;

	if (!counter_has_cells(now))
		return (int64_t)((uint64_t)now->value - (uint64_t)before->value);
	for (size_t offset = 0; offset < now->stored.length; offset += CELL_SIZE)
		sum += difference_of_32_bits(
			counter_cell(now, offset), counter_cell(before, offset));
	return sum;
}

static void
continue_trend(struct history *history, struct trend *trend, const struct trend *earlier,
	const struct counter *now, const struct counter *before)
{
	const bool is_changed = now->value != before->value || now->samples != before->samples ||
		!text_equal(now->stored, before->stored);

	*trend = *earlier;
	trend->before = before;
	trend->is_changed = is_changed;
	trend->delta = is_changed ? difference(now, before) : 0;
	if (is_changed)
		trend->version = ++history->last_version;
}

static bool
is_same_counter(const struct counter *now, const struct counter *before)
{
	return now->kind == before->kind && now->unit == before->unit &&
		text_equal(now->name, before->name) &&
		(now->unit == UNIT_STRING || now->stored.length == before->stored.length);
}

/* Writers only add counters, and never move one. Returns false at a sign of another run. */
static bool
match_counters(struct history *history, const struct history_step *step)
{
	const struct generation *const now = history_now(history);
	const struct generation *const old = history_before(history);
	const bool samples_only_rise = now->snapshot.family->samples_only_rise;
	size_t at = 0;

	for (size_t i = 0; i < now->snapshot.count; i++) {
		const struct counter *const counter = &now->snapshot.counters[i];
		const struct counter *const before = &old->snapshot.counters[at];
		const bool is_there = at < old->snapshot.count &&
			before->position == counter->position;
		const bool is_same = is_there && is_same_counter(counter, before);

		if (is_there && !is_same && !before->is_unfinished)
			return false;
		if (is_same && samples_only_rise &&
			difference_of_32_bits(counter->samples, before->samples) < 0)
			return false;
		if (is_same && !old->trends[at].is_held) {
			continue_trend(history, &now->trends[i], &old->trends[at], counter, before);
		} else {
			now->trends[i] = start_trend(history, step->globs, counter);
			now->trends[i].is_held = counter->is_unfinished && !is_same &&
				!step->is_last;
		}
		at += is_there;
	}
	return at == old->snapshot.count;
}

/* A JVM calls itself ready before it has stored what identifies its run. */
static bool
may_be_same_run(const struct snapshot *now, const struct snapshot *before, bool is_other_file)
{
	return now->family == before->family &&
		(before->run != 0 ? now->run == before->run : !is_other_file);
}

static bool
is_at_rest(const struct generation *now, const struct snapshot *before)
{
	if (before->bytes.bytes == nullptr ||
		!text_equal(buffer_text(&now->snapshot.bytes), buffer_text(&before->bytes)))
		return false;
	for (size_t i = 0; i < now->snapshot.count; i++)
		if (now->trends[i].is_changed)
			return false;
	return true;
}

bool
history_advance(struct history *history, const struct history_step *step)
{
	history->newest = !history->newest;

	struct generation *const now = &history->generations[history->newest];
	const struct snapshot *const before = &history_before(history)->snapshot;
	const bool is_first = before->bytes.bytes == nullptr;

	now->trends = grow(
		now->trends, &now->trend_capacity, now->snapshot.count, sizeof(*now->trends));

	const bool is_same_run = before->count > 0 &&
		may_be_same_run(&now->snapshot, before, step->is_other_file) &&
		match_counters(history, step);

	for (size_t i = 0; !is_same_run && i < now->snapshot.count; i++) {
		const struct counter *const counter = &now->snapshot.counters[i];

		now->trends[i] = start_trend(history, step->globs, counter);
		now->trends[i].is_held = counter->is_unfinished && !is_first && !step->is_last;
	}
	/* A frequency that comes late changes what all ticks are in seconds. */
	if (now->snapshot.ticks_per_second != before->ticks_per_second)
		for (size_t i = 0; i < now->snapshot.count; i++)
			now->trends[i].version = ++history->last_version;
	history->is_at_rest = is_at_rest(now, before);
	return is_same_run || before->count == 0;
}
