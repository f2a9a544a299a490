#include "stacks.h"

/* A thread that has no sample for so many intervals was not running. */
constexpr uint64_t IDLE_INTERVALS = 3;
constexpr unsigned MEDIAN = 2;
constexpr size_t WAITING_LIMIT = 256;

struct last_sample {
	struct timeline_thread thread;
	uint64_t time, duration;
	uint64_t latest_time; /* of the waiting samples too */
	struct buffer stack;  /* with a semicolon after each frame */
	bool exists;
};

void
sampled_stacks_init(struct sampled_stacks *stacks, struct timeline *timeline)
{
	*stacks = (struct sampled_stacks){ .timeline = timeline };
	table_init(&stacks->threads, sizeof(struct last_sample));
}

/* The frames that the two stacks share go on, the others end, and the new ones start. */
static bool
move_to(struct timeline *timeline, struct last_sample *last, uint64_t time, struct text stack)
{
	struct timeline_call call = { .thread = last->thread, .time = time, .is_entry = true };
	struct text before = buffer_text(&last->stack);
	struct text rest = stack.length > 0 ? stack : (struct text){};
	struct text frame;
	bool is_new = false;

	while (!is_new && text_split(&rest, ';', &call.name)) {
		is_new = before.length == 0 || !text_split(&before, ';', &frame) ||
			!text_equal(frame, call.name);
		call.depth += !is_new;
	}
	if (!timeline_end_calls(timeline, last->thread, time, call.depth))
		return false;
	for (; is_new && timeline_add_call(timeline, &call); call.depth++)
		is_new = text_split(&rest, ';', &call.name);
	last->stack.length = 0;
	buffer_add(&last->stack, stack);
	if (stack.length > 0)
		buffer_add_byte(&last->stack, ';');
	return true;
}

/* End a sample before the next one's time, if it cannot have lasted until then. */
static void
end_if_idle(struct sampled_stacks *stacks, struct last_sample *last, uint64_t next)
{
	const bool is_known = last->duration != NUMBER_UNKNOWN;
	const uint64_t duration = is_known ? last->duration : gaps_quantile(&stacks->gaps, MEDIAN);

	if ((next - last->time) / (is_known ? 1 : IDLE_INTERVALS) > duration)
		(void)move_to(stacks->timeline, last, last->time + duration, text_of(""));
}

static struct last_sample *
last_of(struct sampled_stacks *stacks, const struct sampled_stack *sample)
{
	return table_get(&stacks->threads, table_number_key(&sample->thread.pid));
}

static bool
draw(struct sampled_stacks *stacks, struct last_sample *last, const struct sampled_stack *sample)
{
	if (last->exists && sample->time > last->time)
		end_if_idle(stacks, last, sample->time);
	last->thread = sample->thread;
	if (!move_to(stacks->timeline, last, sample->time,
		    text_is(sample->stack, "-") ? text_of("") : sample->stack))
		return false;
	last->time = sample->time;
	last->duration = sample->duration;
	last->exists = true;
	return true;
}

static void
draw_waiting(struct sampled_stacks *stacks)
{
	for (size_t i = 0; i < stacks->waiting.count; i++)
		(void)draw(stacks, last_of(stacks, &stacks->waiting.at[i]), &stacks->waiting.at[i]);
	stacks->waiting.count = 0;
	stacks->has_median = true;
}

bool
sampled_stacks_add(struct sampled_stacks *stacks, const struct sampled_stack *sample)
{
	struct last_sample *const last = last_of(stacks, sample);

	if (sample->time < last->latest_time)
		return false;
	if (last->exists)
		gaps_add(&stacks->gaps, sample->time - last->latest_time);
	last->latest_time = sample->time;
	/* Only a thread's first sample can come before an event of an earlier input. */
	if (stacks->has_median || !last->exists)
		return draw(stacks, last, sample);
	vec_push(&stacks->waiting, *sample)->stack = arena_copy(
		&stacks->waiting_text, sample->stack);
	if (stacks->waiting.count == WAITING_LIMIT)
		draw_waiting(stacks);
	return true;
}

void
sampled_stacks_finish(struct sampled_stacks *stacks)
{
	draw_waiting(stacks);
	for (uint32_t id = 0; (id = table_next(&stacks->threads, id)) != 0;) {
		struct last_sample *const last = table_value(&stacks->threads, id);

		if (last->exists)
			end_if_idle(stacks, last, UINT64_MAX);
		buffer_free(&last->stack);
	}
	table_free(&stacks->threads);
	free(stacks->waiting.at);
	arena_free(&stacks->waiting_text);
}
