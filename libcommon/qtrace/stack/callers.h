/* What shadow_stack.c, which follows calls, shares with jumps.c and with interruptions.c, which
 * follows the kernel. */
#pragma once

#include "base/memory.h"
#include "qtrace/stack/shadow_stack.h"

/* The link whose function goes on when the last block jumps to a site, or NULL. */
const struct qt_link *qt_chain_find_link(const struct qt_chain *, const struct qt_site *);

/* The thread goes from the kernel to a site in user mode. */
void qt_chain_leave_kernel(struct qt_chain *, const struct qt_site *);

/* The same after sigreturn, in a trace that has no kernel. */
void qt_chain_leave_handler(struct qt_chain *, const struct qt_site *);

/* For the function of the last block, to go on where that block leads or a call returns. */
static inline struct qt_link
link_of(const struct qt_site *site, const struct qt_site *callee, enum qt_link_kind kind)
{
	return (struct qt_link){
		.address = site->branch_target,
		.callee = callee->address,
		.frame = site->frame,
		.kind = kind,
		.is_returning = site->flow == QT_FLOW_RETURN,
		.unwinds_caller = site->unwinds_caller,
	};
}

static inline void
push(struct qt_chain *chain, struct qt_link link)
{
	if (unlikely(chain->links == nullptr || chain->depth == chain->capacity))
		chain->links = grow(chain->links, &chain->capacity, chain->depth + 1, sizeof(link));
	chain->links[chain->depth++] = link;
}

static inline void
cut_to(struct qt_chain *chain, size_t depth)
{
	chain->depth = depth;
	chain->kept = (size_t)min_u64(chain->kept, depth);
}

/* The function of a link goes on. */
static inline void
resume(struct qt_chain *chain, const struct qt_link *link)
{
	cut_to(chain, (size_t)(link - chain->links));
	chain->site.flow = link->is_in_call ? QT_FLOW_LINK : QT_FLOW_DIRECT;
}

/* These three give NULL if there is no such link. */
static inline struct qt_link *
top(const struct qt_chain *chain)
{
	return chain->depth > 0 ? &chain->links[chain->depth - 1] : nullptr;
}

static inline struct qt_link *
under(const struct qt_chain *chain, struct qt_link *link)
{
	return link > chain->links ? link - 1 : nullptr;
}

static inline struct qt_link *
topmost(const struct qt_chain *chain, enum qt_link_kind least_kind)
{
	struct qt_link *link = top(chain);

	while (link != nullptr && link->kind < least_kind)
		link = under(chain, link);
	return link;
}

static inline size_t
depth_through(const struct qt_chain *chain, const struct qt_link *link)
{
	return link != nullptr ? (size_t)(link - chain->links) + 1 : 0;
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
