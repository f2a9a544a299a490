/* What each function of a trace cost, and each call of one by another. */
#pragma once

#include "qtrace/functions.h"

enum qt_profile_need {
	QT_PROFILE_CALLS = 1 << 0,      /* more than self, which takes a replay */
	QT_PROFILE_CALL_SITES = 1 << 1, /* an edge for each place of a call */
};

/* In cycles. A recursive call adds nothing to a total. */
struct qt_cost {
	uint64_t self, total, calls;
};

/* The totals of the edges to a function add up to its own, but for where it had no caller. */
struct qt_edge {
	uint32_t caller, callee;
	uint64_t calls, total;
	struct sym_line line; /* in the caller's table, under QT_PROFILE_CALL_SITES */
};

struct qt_profile {
	struct qt_function_table functions;
	struct qt_cost *costs; /* by function */
	size_t cost_capacity;
	VEC(struct qt_edge) edges;
	uint64_t cycles;
	bool has_calls;
};

/*
 * Without the order of its blocks, a trace gives no calls. Returns false after reporting why not.
 */
[[nodiscard]] bool qt_profile_read(struct qt_profile *, struct qt_trace *, struct qt_locator *,
	unsigned needs, const struct selection *);
void qt_profile_free(struct qt_profile *);

/* Valid until a function is added. */
static inline struct qt_cost *
qt_profile_cost(struct qt_profile *profile, uint32_t function)
{
	if (unlikely(function >= profile->cost_capacity))
		profile->costs = grow_zeroed(profile->costs, &profile->cost_capacity,
			(size_t)function + 1, sizeof(*profile->costs));
	return &profile->costs[function];
}
