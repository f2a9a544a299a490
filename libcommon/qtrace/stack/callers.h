/* What shadow_stack.c, which follows calls, shares with jumps.c and with interruptions.c, which
 * follows the kernel. */
#pragma once

#include "base/memory.h"
#include "qtrace/stack/shadow_stack.h"

/* The caller whose function goes on when the last block jumps to a site, or NULL. */
const struct qt_caller *qt_shadow_find_caller(
	const struct qt_shadow_stack *, const struct qt_site *);

/* The thread goes from the kernel to a site in user mode. */
void qt_shadow_leave_kernel(struct qt_shadow_stack *, const struct qt_site *);

/* The thread goes on at a site after sigreturn, in a trace that has no kernel. */
void qt_shadow_leave_handler(struct qt_shadow_stack *, const struct qt_site *);

/* For the function of the last block, to go on where that block leads or a call returns. */
static inline struct qt_caller
caller_of(const struct qt_site *site, const struct qt_site *callee, enum qt_suspension kind)
{
	return (struct qt_caller){
		.address = site->branch_target,
		.callee = callee->address,
		.frame = site->frame,
		.label = site->label,
		.kind = kind,
		.is_returning = site->flow == QT_FLOW_RETURN,
		.unwinds_caller = site->unwinds_caller,
	};
}

static ALWAYS_INLINE void
push(struct qt_shadow_stack *shadow, struct qt_caller caller)
{
	/* vec_push would build it in memory first, and the copy from there stalls. */
	if (unlikely(shadow->callers.at == nullptr ||
		    shadow->callers.count == shadow->callers.capacity))
		shadow->callers.at = grow(shadow->callers.at, &shadow->callers.capacity,
			shadow->callers.count + 1, sizeof(caller));
	shadow->callers.at[shadow->callers.count++] = caller;
}

static inline void
cut_to(struct qt_shadow_stack *shadow, size_t depth)
{
	shadow->callers.count = depth;
	shadow->kept = (size_t)min_u64(shadow->kept, depth);
}

/* The function of a caller goes on. */
static inline void
resume(struct qt_shadow_stack *shadow, const struct qt_caller *caller)
{
	cut_to(shadow, (size_t)(caller - shadow->callers.at));
	shadow->site.flow = caller->is_in_call ? QT_FLOW_LINK : QT_FLOW_DIRECT;
}

/* top, under and topmost give NULL if there is no such caller. */
static inline struct qt_caller *
top(const struct qt_shadow_stack *shadow)
{
	return shadow->callers.count > 0 ? &shadow->callers.at[shadow->callers.count - 1] : nullptr;
}

static inline struct qt_caller *
under(const struct qt_shadow_stack *shadow, struct qt_caller *caller)
{
	return caller > shadow->callers.at ? caller - 1 : nullptr;
}

static inline struct qt_caller *
topmost(const struct qt_shadow_stack *shadow, enum qt_suspension least_kind)
{
	struct qt_caller *caller = top(shadow);

	while (caller != nullptr && caller->kind < least_kind)
		caller = under(shadow, caller);
	return caller;
}

static inline size_t
depth_through(const struct qt_shadow_stack *shadow, const struct qt_caller *caller)
{
	return caller != nullptr ? (size_t)(caller - shadow->callers.at) + 1 : 0;
}

static inline uint64_t
distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* Whether a site is in the middle of a function. */
static inline bool
is_inside(const struct qt_site *site, uint32_t frame)
{
	return site->has_symbol && !site->starts_symbol && site->frame == frame;
}
