/* Sampled stacks as calls: a frame lasts for as long as the samples of its thread have it. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "base/vec.h"
#include "gaps.h"
#include "render/trace_json.h"

struct sampled_stack {
	struct timeline_thread thread;
	uint64_t time;
	uint64_t duration; /* or NUMBER_UNKNOWN */
	struct text stack;
};

struct sampled_stacks {
	struct timeline *timeline;
	struct table threads;
	struct gaps gaps;

	/* The first samples wait until there are enough gaps for a median. */
	VEC(struct sampled_stack) waiting;
	struct arena waiting_text;
	bool has_median;
};

void sampled_stacks_init(struct sampled_stacks *, struct timeline *);

/* Returns false, and writes nothing, if the thread has had a later event. */
[[nodiscard]] bool sampled_stacks_add(struct sampled_stacks *, const struct sampled_stack *);

/* End the last sample of each thread, and free all. */
void sampled_stacks_finish(struct sampled_stacks *);
