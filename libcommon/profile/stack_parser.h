/*
 * From the text of a stack to its call in a profile. What a stack shares with the one before it is
 * only compared, not split or looked up.
 */
#pragma once

#include "profile/profile.h"

struct tracer {
	struct profile *profile;
	bool has_escapes;
	struct table spellings; /* of frames in the input; the value is the frame */

	struct buffer last_stack;
	struct step *steps; /* for each of its frames */
	size_t depth, step_capacity;
	struct buffer scratch;
};

/* Our own stacks have escapes. In those of other tools a backslash is a backslash. */
void tracer_init(struct tracer *, struct profile *, bool has_escapes);
void tracer_free(struct tracer *);

/* The stack is frames joined by semicolons, the outermost first. */
uint32_t tracer_follow(struct tracer *, struct text stack);
