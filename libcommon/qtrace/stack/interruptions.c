/* What the kernel does to a chain: exceptions, signals, fork and exec. */
#include "qtrace/stack/callers.h"

/* The kernel may restart the instruction that it came from, or skip it. */
constexpr int RESUME_DISTANCE = 4;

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

static bool
resumes(const struct qt_site *site, const struct qt_link *mark)
{
	const uint64_t allowed = site->starts_symbol ? 0 : RESUME_DISTANCE;

	return distance(site->address, mark->address) <= allowed || is_inside(site, mark->frame);
}

void
qt_chain_leave_kernel(struct qt_chain *chain, const struct qt_site *next)
{
	struct qt_link *mark = topmost(chain, QT_LINK_EXCEPTION);

	chain->is_newborn = false;
	if (mark == nullptr) {
		cut_to(chain, 0);
		return;
	}

	struct qt_link *const outer = under(chain, mark);

	/* A system call right on a signal's mark that does not come back is sigreturn. */
	if (mark->kind == QT_LINK_SYSTEM_CALL && !resumes(next, mark) && outer != nullptr &&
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
 * The step that the handler came into is taken now. If that was a call or a jump, the handler
 * passed for its target and has no mark.
 */
void
qt_chain_leave_handler(struct qt_chain *chain, const struct qt_site *next)
{
	const struct qt_link *link = top(chain);

	if (link != nullptr && link->kind == QT_LINK_SIGNAL) {
		/* Another signal was waiting. */
		if (next->starts_symbol && next->address != link->address &&
			next->frame != link->frame && next->flow != QT_FLOW_SIGRETURN)
			return;
		resume(chain, link);
		if (!link->is_returning)
			return;
		link = top(chain);
	}
	if (link != nullptr && (link->address == next->address || is_inside(next, link->frame)))
		resume(chain, link);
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
	} else if (has_parents_stack) {
		child->site = parent->site;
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
