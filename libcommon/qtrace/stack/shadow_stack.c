/* Calls, returns and jumps. */
#include <stdlib.h>

#include "qtrace/stack/callers.h"

void
qt_chain_free(struct qt_chain *chain)
{
	free(chain->links);
}

void
qt_chain_forget(struct qt_chain *chain)
{
	cut_to(chain, 0);
	chain->site.flow = QT_FLOW_DIRECT;
	chain->is_newborn = false;
}

static void
drop_calls(struct qt_chain *chain)
{
	cut_to(chain, depth_through(chain, topmost(chain, QT_LINK_SIGNAL)));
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

	const struct qt_link *const link = qt_chain_find_link(chain, next);

	if (link != nullptr)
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

/* Without a kernel, a handler shows only as a step that the last block cannot have taken. */
static bool
is_handler(const struct qt_site *last, const struct qt_site *next)
{
	if (!last->hides_signals || next->address == last->end)
		return false;
	if (last->flow == QT_FLOW_RETURN)
		return next->starts_symbol && next->flow != QT_FLOW_SIGRETURN;
	return last->flow == QT_FLOW_DIRECT && next->frame != last->frame &&
		next->address != last->branch_target;
}

static void
follow_flow(struct qt_chain *chain, const struct qt_site *last, const struct qt_site *next)
{
	const struct qt_link *const link = top(chain);

	switch (last->flow) {
	case QT_FLOW_CALL:
	case QT_FLOW_MAYBE_CALL:
		if (is_call(last, next))
			push(chain, link_of(last, next, QT_LINK_CALL));
		break;
	case QT_FLOW_RETURN:
	case QT_FLOW_JUMP:
		if (next->address == last->end)
			break;
		if (link != nullptr && link->address == next->address && !last->unwinds_caller)
			resume(chain, link);
		else if (!is_handler(last, next))
			jump_elsewhere(chain, next);
		else
			push(chain, link_of(last, next, QT_LINK_SIGNAL));
		break;
	case QT_FLOW_SIGRETURN:
		qt_chain_leave_handler(chain, next);
		break;
	case QT_FLOW_DIRECT:
	case QT_FLOW_LINK:
		if (is_handler(last, next))
			push(chain, link_of(last, next, QT_LINK_SIGNAL));
		/* After a bad access the kernel goes to a fixup, which branches back. */
		else if (link != nullptr && unlikely(link->kind == QT_LINK_NESTED) &&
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
		qt_chain_leave_kernel(chain, next);
	else /* with no exception, as when the kernel switches on the MMU */
		cut_to(chain, 0);

	const bool is_linked = chain->site.flow == QT_FLOW_LINK && next->is_one_word;

	chain->site = *next;
	if (unlikely(is_linked) && (next->flow == QT_FLOW_JUMP || next->flow == QT_FLOW_RETURN))
		chain->site.flow = QT_FLOW_MAYBE_CALL;
}
