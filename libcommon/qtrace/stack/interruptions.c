/* What the kernel does to a shadow stack: exceptions, signals, fork and exec. */
#include "qtrace/stack/callers.h"
#include "qtrace/stack/switches.h"

/* The kernel may restart the instruction that it came from, or skip it. */
constexpr int RESUME_DISTANCE = 4;

void
qt_shadow_exception(
	struct qt_shadow_stack *shadow, enum qt_cause cause, const struct qt_site *target)
{
	const struct qt_site *const site = &shadow->site;
	struct qt_caller mark = { .address = target->address, .kind = QT_SUSPENDED_EXCEPTION };

	if (cause == QT_CAUSE_INTERRUPT) {
		mark.is_in_call = site->flow == QT_FLOW_LINK;
		qt_shadow_step(shadow, target);
	} else if (cause == QT_CAUSE_FAULT) {
		mark.is_in_call = site->flow == QT_FLOW_MAYBE_CALL;
	} else {
		mark.kind = QT_SUSPENDED_SYSTEM_CALL;
	}
	if (site->is_kernel)
		mark.kind = QT_SUSPENDED_NESTED;
	mark.frame = site->frame;
	mark.label = site->label;
	push(shadow, mark);
	shadow->site = (struct qt_site){ .is_kernel = true };
}

static bool
resumes(const struct qt_site *site, const struct qt_caller *mark)
{
	const uint64_t allowed = site->starts_symbol ? 0 : RESUME_DISTANCE;

	return distance(site->address, mark->address) <= allowed || is_inside(site, mark->frame);
}

void
qt_shadow_leave_kernel(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	struct qt_caller *mark = topmost(shadow, QT_SUSPENDED_EXCEPTION);

	shadow->is_newborn = false;
	if (mark == nullptr) {
		cut_to(shadow, 0);
		return;
	}

	struct qt_caller *const outer = under(shadow, mark);

	/* A system call right on a signal's mark that does not come back is sigreturn. */
	if (mark->kind == QT_SUSPENDED_SYSTEM_CALL && !resumes(next, mark) && outer != nullptr &&
		outer->kind == QT_SUSPENDED_SIGNAL)
		mark = outer;
	if (resumes(next, mark)) {
		resume(shadow, mark);
	} else {
		mark->kind = QT_SUSPENDED_SIGNAL;
		cut_to(shadow, depth_through(shadow, mark));
	}
}

/*
 * The step that the handler came into is taken now. If that was a call or a jump, the handler
 * passed for its target and has no mark.
 */
void
qt_shadow_leave_handler(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	const struct qt_caller *caller = top(shadow);

	if (caller != nullptr && caller->kind == QT_SUSPENDED_SIGNAL) {
		/* Another signal was waiting. */
		if (next->starts_symbol && next->address != caller->address &&
			next->frame != caller->frame && next->flow != QT_FLOW_SIGRETURN)
			return;
		resume(shadow, caller);
		if (!caller->is_returning) {
			/* The handler has put another context in place of the one that it was
			 * given. */
			if (shadow->waiting != nullptr && next->has_symbol &&
				!next->starts_symbol && next->frame != caller->frame &&
				next->address != caller->address) {
				shadow->site.frame = caller->frame;
				qt_shadow_switch(shadow, next);
			}
			return;
		}
		caller = top(shadow);
	}
	if (caller == nullptr)
		return;
	if (caller->is_unknown && qt_shadow_is_resumed(shadow, next))
		qt_shadow_take_up(shadow, next);
	else if (caller->address == next->address || is_inside(next, caller->frame))
		resume(shadow, caller);
}

/* How many callers are the program's: all, or in the kernel those through its mark. */
static size_t
program_depth(const struct qt_shadow_stack *shadow)
{
	return shadow->site.is_kernel ?
		depth_through(shadow, topmost(shadow, QT_SUSPENDED_EXCEPTION)) :
		shadow->callers.count;
}

void
qt_shadow_spawn(
	struct qt_shadow_stack *child, const struct qt_shadow_stack *parent, bool has_parents_stack)
{
	const size_t depth = program_depth(parent);

	child->is_replaced = true;
	for (size_t i = 0; i < depth; i++)
		if (has_parents_stack || (i == depth - 1 && parent->site.is_kernel))
			push(child, parent->callers.at[i]);
	if (parent->site.is_kernel) {
		child->site = (struct qt_site){ .flow = QT_FLOW_JUMP, .is_kernel = true };
		child->is_newborn = true;
	} else if (has_parents_stack) {
		child->site = parent->site;
	}
}

void
qt_shadow_exec(struct qt_shadow_stack *shadow)
{
	const size_t dropped = program_depth(shadow);

	shadow->is_replaced = true;
	if (!shadow->site.is_kernel)
		shadow->site = (struct qt_site){};
	if (dropped == 0)
		return;
	shadow->callers.count -= dropped;
	shadow->kept = 0;
	memmove(shadow->callers.at, shadow->callers.at + dropped,
		shadow->callers.count * sizeof(*shadow->callers.at));
}
