#include "qtrace/stack/chain.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
	/* The kernel may restart the instruction that it came from, or skip it. */
	RESUME_DISTANCE = 4,
	/* Without symbols, places as near as this are taken to be in one function. */
	FUNCTION_DISTANCE = 4096,
	/* Then every jump also starts a search, which deep recursion must not make slow. */
	BLIND_SEARCH_LINKS = 256,
};

void
qt_chain_free(struct qt_chain *chain)
{
	free(chain->links);
}

static void
push(struct qt_chain *chain, struct qt_link link)
{
	if (unlikely(chain->depth == chain->capacity))
		chain->links = grow(chain->links, &chain->capacity, chain->depth + 1, sizeof(link));
	chain->links[chain->depth++] = link;
}

static void
cut_to(struct qt_chain *chain, size_t depth)
{
	chain->depth = depth;
	chain->kept = (size_t)min_u64(chain->kept, depth);
}

/* The function of a link goes on. */
static void
resume(struct qt_chain *chain, const struct qt_link *link)
{
	cut_to(chain, (size_t)(link - chain->links));
	chain->site.flow = link->is_in_call ? QT_FLOW_LINK : QT_FLOW_DIRECT;
}

/* These three give NULL if there is no such link. */
static struct qt_link *
top(const struct qt_chain *chain)
{
	return chain->depth > 0 ? &chain->links[chain->depth - 1] : NULL;
}

static struct qt_link *
under(const struct qt_chain *chain, struct qt_link *link)
{
	return link > chain->links ? link - 1 : NULL;
}

static struct qt_link *
topmost(const struct qt_chain *chain, enum qt_link_kind least_kind)
{
	struct qt_link *link = top(chain);

	while (link != NULL && link->kind < least_kind)
		link = under(chain, link);
	return link;
}

static size_t
depth_through(const struct qt_chain *chain, const struct qt_link *link)
{
	return link != NULL ? (size_t)(link - chain->links) + 1 : 0;
}

static void
drop_calls(struct qt_chain *chain)
{
	cut_to(chain, depth_through(chain, topmost(chain, QT_LINK_SIGNAL)));
}

static uint64_t
distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* Whether a site is in the middle of a function. */
static bool
is_inside(const struct qt_site *site, uint32_t frame)
{
	return site->has_symbol && !site->starts_symbol && site->frame == frame;
}

static bool
resumes(const struct qt_site *site, const struct qt_link *mark)
{
	const uint64_t allowed = site->starts_symbol ? 0 : RESUME_DISTANCE;

	return distance(site->address, mark->address) <= allowed || is_inside(site, mark->frame);
}

static void
leave_kernel(struct qt_chain *chain, const struct qt_site *next)
{
	struct qt_link *mark = topmost(chain, QT_LINK_EXCEPTION);

	chain->is_newborn = false;
	if (mark == NULL) {
		cut_to(chain, 0);
		return;
	}

	struct qt_link *const outer = under(chain, mark);

	/* A system call right on a signal's mark that does not come back is sigreturn. */
	if (mark->kind == QT_LINK_SYSTEM_CALL && !resumes(next, mark) && outer != NULL &&
		outer->kind == QT_LINK_SIGNAL)
		mark = outer;
	if (resumes(next, mark)) {
		resume(chain, mark);
	} else {
		mark->kind = QT_LINK_SIGNAL;
		cut_to(chain, depth_through(chain, mark));
	}
}

/*
 * The topmost link that waits for exactly a site, or else for its function. The kernel does not
 * return to the program's links, and only exactly to those under a nested exception.
 */
static const struct qt_link *
find_by_symbol(const struct qt_chain *chain, const struct qt_site *site)
{
	const struct qt_link *in_function = NULL;
	bool is_under_mark = false;

	for (struct qt_link *link = top(chain); link != NULL && link->kind < QT_LINK_EXCEPTION;
		link = under(chain, link)) {
		if (link->address == site->address)
			return link;
		if (in_function == NULL && !is_under_mark && link->frame == site->frame)
			in_function = link;
		is_under_mark |= link->kind == QT_LINK_NESTED;
	}
	return in_function;
}

/*
 * The same for a site without a symbol. A return may also go to the nearest of two likely links:
 * one after it, as for longjmp, or the top one before it, as for a Thumb switch helper.
 */
static const struct qt_link *
find_by_distance(const struct qt_chain *chain, const struct qt_site *site)
{
	uint64_t least = chain->site.flow == QT_FLOW_RETURN ? FUNCTION_DISTANCE : 1;
	const struct qt_link *nearest = NULL;
	struct qt_link *link = top(chain);

	for (int i = 0; i < BLIND_SEARCH_LINKS && link != NULL && link->kind < QT_LINK_EXCEPTION;
		i++, link = under(chain, link)) {
		const bool is_likely = link->address < site->address ?
			i == 0 :
			link->address == site->address || site->follows_call;

		if (is_likely && distance(link->address, site->address) < least) {
			least = distance(link->address, site->address);
			nearest = link;
		}
	}
	return nearest;
}

/* Any jump but a plain return. */
static void
jump_elsewhere(struct qt_chain *chain, const struct qt_site *next)
{
	if (unlikely(chain->is_newborn) && next->starts_symbol) {
		/* It has left the scheduler, whose calls were its predecessor's to return from. */
		drop_calls(chain);
		chain->is_newborn = false;
	}
	if (next->starts_symbol || is_inside(next, chain->site.frame))
		return;

	const struct qt_link *const link = next->has_symbol ? find_by_symbol(chain, next) :
							      find_by_distance(chain, next);

	if (link != NULL)
		resume(chain, link);
	else if (next->follows_call && (next->has_symbol || chain->site.flow == QT_FLOW_RETURN))
		drop_calls(chain); /* it returns on another stack */
}

static bool
is_call(const struct qt_site *last, const struct qt_site *next)
{
	if (next->address == last->end)
		return last->flow == QT_FLOW_CALL && next->starts_symbol;
	/* Thumb code uses bl for long branches. */
	return !is_inside(next, last->frame);
}

static void
follow_flow(struct qt_chain *chain, const struct qt_site *last, const struct qt_site *next)
{
	const struct qt_link *const link = top(chain);

	switch (last->flow) {
	case QT_FLOW_CALL:
	case QT_FLOW_MAYBE_CALL:
		if (is_call(last, next))
			push(chain,
				(struct qt_link){ last->end, last->frame, QT_LINK_CALL, false });
		break;
	case QT_FLOW_RETURN:
	case QT_FLOW_JUMP:
		if (next->address == last->end)
			break;
		if (link != NULL && link->address == next->address)
			resume(chain, link);
		else
			jump_elsewhere(chain, next);
		break;
	case QT_FLOW_DIRECT:
	case QT_FLOW_LINK:
		/* After a bad access the kernel goes to a fixup, which branches back. */
		if (link != NULL && unlikely(link->kind == QT_LINK_NESTED) &&
			next->frame != last->frame && is_inside(next, link->frame))
			resume(chain, link);
	}
}

void
qt_chain_step(struct qt_chain *chain, const struct qt_site *next)
{
	if (likely(chain->site.is_kernel == next->is_kernel))
		follow_flow(chain, &chain->site, next);
	else if (chain->site.is_kernel)
		leave_kernel(chain, next);
	else /* with no exception, as when the kernel switches on the MMU */
		cut_to(chain, 0);

	const bool is_linked = chain->site.flow == QT_FLOW_LINK && next->is_one_word;

	chain->site = *next;
	if (unlikely(is_linked) && (next->flow == QT_FLOW_JUMP || next->flow == QT_FLOW_RETURN))
		chain->site.flow = QT_FLOW_MAYBE_CALL;
}

void
qt_chain_trap(struct qt_chain *chain, enum qt_cause cause, const struct qt_site *target)
{
	const struct qt_site *const site = &chain->site;
	struct qt_link mark = { .address = target->address, .kind = QT_LINK_EXCEPTION };

	if (cause == QT_CAUSE_INTERRUPT) {
		mark.is_in_call = site->flow == QT_FLOW_LINK;
		qt_chain_step(chain, target);
	} else if (cause == QT_CAUSE_FAULT) {
		mark.is_in_call = site->flow == QT_FLOW_MAYBE_CALL;
	} else {
		mark.kind = QT_LINK_SYSTEM_CALL;
	}
	if (site->is_kernel)
		mark.kind = QT_LINK_NESTED;
	mark.frame = site->frame;
	push(chain, mark);
	chain->site = (struct qt_site){ .is_kernel = true };
}

/* How many links are the program's: all, or in the kernel those through its mark. */
static size_t
program_depth(const struct qt_chain *chain)
{
	return chain->site.is_kernel ? depth_through(chain, topmost(chain, QT_LINK_EXCEPTION)) :
				       chain->depth;
}

void
qt_chain_spawn(struct qt_chain *child, const struct qt_chain *parent, bool has_parents_stack)
{
	const size_t depth = program_depth(parent);

	for (size_t i = 0; i < depth; i++)
		if (has_parents_stack || (i == depth - 1 && parent->site.is_kernel))
			push(child, parent->links[i]);
	if (parent->site.is_kernel) {
		child->site = (struct qt_site){ .flow = QT_FLOW_JUMP, .is_kernel = true };
		child->is_newborn = true;
	}
}

void
qt_chain_exec(struct qt_chain *chain)
{
	const size_t dropped = program_depth(chain);

	if (dropped == 0)
		return;
	chain->depth -= dropped;
	chain->kept = 0;
	memmove(chain->links, chain->links + dropped, chain->depth * sizeof(*chain->links));
}

void
qt_chain_forget(struct qt_chain *chain)
{
	cut_to(chain, 0);
	chain->site.flow = QT_FLOW_DIRECT;
	chain->is_newborn = false;
}
