/* Calls, returns and jumps. */
#include <stdlib.h>

#include "qtrace/stack/callers.h"
#include "qtrace/stack/switches.h"

void
qt_shadow_free(struct qt_shadow_stack *shadow)
{
	free(shadow->callers.at);
}

void
qt_shadow_forget(struct qt_shadow_stack *shadow)
{
	cut_to(shadow, 0);
	shadow->site.flow = QT_FLOW_DIRECT;
	shadow->is_newborn = false;
	shadow->is_replaced = true;
}

static void
drop_calls(struct qt_shadow_stack *shadow)
{
	cut_to(shadow, depth_through(shadow, topmost(shadow, QT_SUSPENDED_SIGNAL)));
}

/* A jump into the middle of a function that has no open call. */
static void
go_astray(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	const bool is_return = shadow->site.flow == QT_FLOW_RETURN;

	if (shadow->waiting == nullptr || !next->has_symbol) {
		if (next->follows_call && (next->has_symbol || is_return))
			drop_calls(shadow);
	} else if (is_return && shadow->callers.count == 1 && top(shadow)->is_unknown) {
		qt_shadow_take_up(shadow, next);
	} else if (next->follows_call ||
		(is_return && next->flow != QT_FLOW_SIGRETURN && shadow->callers.count > 0)) {
		qt_shadow_switch(shadow, next);
	}
}

/* Any jump but a plain return. */
static void
jump_elsewhere(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	if (unlikely(shadow->is_newborn) && next->starts_symbol) {
		/* It has left the scheduler, whose calls were its predecessor's to return from. */
		drop_calls(shadow);
		shadow->is_newborn = false;
	}
	if (next->starts_symbol || is_inside(next, shadow->site.frame))
		return;

	const struct qt_caller *const caller = qt_shadow_find_caller(shadow, next);

	if (caller != nullptr)
		resume(shadow, caller);
	else
		go_astray(shadow, next);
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
		return next->starts_symbol && next->flow != QT_FLOW_SIGRETURN &&
			!next->switches_stacks;
	return last->flow == QT_FLOW_DIRECT && next->frame != last->frame &&
		next->address != last->branch_target;
}

static void
follow_flow(struct qt_shadow_stack *shadow, const struct qt_site *last, const struct qt_site *next)
{
	const struct qt_caller *const caller = top(shadow);

	switch (last->flow) {
	case QT_FLOW_CALL:
	case QT_FLOW_MAYBE_CALL:
		if (is_call(last, next))
			push(shadow, caller_of(last, next, QT_SUSPENDED_CALL));
		break;
	case QT_FLOW_RETURN:
	case QT_FLOW_JUMP:
		if (next->address == last->end)
			break;
		if (unlikely(last->switches_stacks) && next->frame != last->frame)
			qt_shadow_switch(shadow, next);
		else if (caller != nullptr && caller->address == next->address &&
			!last->unwinds_caller)
			resume(shadow, caller);
		else if (!is_handler(last, next))
			jump_elsewhere(shadow, next);
		else
			push(shadow, caller_of(last, next, QT_SUSPENDED_SIGNAL));
		break;
	case QT_FLOW_SIGRETURN:
		qt_shadow_leave_handler(shadow, next);
		break;
	case QT_FLOW_DIRECT:
	case QT_FLOW_LINK:
		if (is_handler(last, next))
			push(shadow, caller_of(last, next, QT_SUSPENDED_SIGNAL));
		/* After a bad access the kernel goes to a fixup, which branches back. */
		else if (caller != nullptr && unlikely(caller->kind == QT_SUSPENDED_NESTED) &&
			next->frame != last->frame && is_inside(next, caller->frame))
			resume(shadow, caller);
	}
}

void
qt_shadow_step(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	if (likely(shadow->site.is_kernel == next->is_kernel))
		follow_flow(shadow, &shadow->site, next);
	else if (shadow->site.is_kernel)
		qt_shadow_leave_kernel(shadow, next);
	else /* with no exception, as when the kernel switches on the MMU */
		cut_to(shadow, 0);

	const bool is_linked = shadow->site.flow == QT_FLOW_LINK && next->is_one_word;

	shadow->site = *next;
	if (unlikely(is_linked) && (next->flow == QT_FLOW_JUMP || next->flow == QT_FLOW_RETURN))
		shadow->site.flow = QT_FLOW_MAYBE_CALL;
}
