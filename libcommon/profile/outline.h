/* The calls of a profile, each before its callees. There is no limit on depth. */
#pragma once

#include "base/vec.h"
#include "profile/profile.h"

/* Of the callees of one call. Ties in weight go by name. */
enum outline_order { OUTLINE_ANY_ORDER, OUTLINE_BY_NAME, OUTLINE_BY_WEIGHT };

/* What is left out, with all that it calls. Zeros leave out nothing. */
struct cutoffs {
	size_t depth;          /* calls that lie deeper; the root's callees are at 1 */
	size_t siblings;       /* the callees after this many */
	double percent;        /* calls with less of the whole */
	double parent_percent; /* or of their parent */
};

/* Whether a weight is below either percentage. */
static inline bool
cutoffs_drop(const struct cutoffs *cutoffs, uint64_t weight, uint64_t parent, uint64_t whole)
{
	return 100 * (double)weight < cutoffs->percent * (double)whole ||
		100 * (double)weight < cutoffs->parent_percent * (double)parent;
}

/* The caller sets profile, order and cutoffs, and leaves the rest zero. */
struct outline {
	const struct profile *profile;
	enum outline_order order;
	struct cutoffs cutoffs;

	/* The current call, which is also path[depth]. path[0] is the root. */
	uint32_t call;
	size_t depth;
	uint32_t *path;
	size_t path_capacity;

	VEC(struct pending_call) pending;
};

/* Go to the next call. The root is not one. After the last, frees the outline and gives false. */
[[nodiscard]] bool outline_next(struct outline *);

/* The frame of the current call, or of one on the way to it. */
static inline uint32_t
outline_frame(const struct outline *outline, size_t depth)
{
	return stack_top(&outline->profile->tree.stacks, outline->path[depth]);
}
