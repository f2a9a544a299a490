/* The samples of a .cpuprofile or .heapprofile, as ticks. */
#pragma once

#include "v8/ticks.h"

/* Read the open file, and close it. Names and source maps are shared through the log. */
struct v8_profile *v8_profile_open(
	struct v8_log *, struct v8_inputs *, const struct v8_tick_choice *, struct stack_tree *);

/* This reports the damage. */
void v8_profile_close(struct v8_profile *);

/* The next chosen one, in order of time. */
[[nodiscard]] bool v8_profile_next(struct v8_profile *, struct v8_tick *);
