#include "qtrace/stack/switches.h"

#include "qtrace/stack/callers.h"

enum knowledge { HAS_CALLER, IS_ROOT, IN_DOUBT };

/* The waiting calls of one function. */
struct waiting {
	uint64_t count;
	uint64_t address; /* where the last is to go on */
	struct qt_caller caller;
	enum knowledge knowledge;
};

void
qt_waiting_init(struct table *waiting)
{
	table_init(waiting, sizeof(struct waiting));
}

static struct waiting *
waiting_in(const struct qt_shadow_stack *shadow, uint32_t frame)
{
	return table_get(
		shadow->waiting, table_number_key(&(uint64_t){ shadow->memory << 32 | frame }));
}

/* The caller is NULL for the outermost function. */
static void
set_aside(const struct qt_shadow_stack *shadow, uint32_t frame, uint64_t address,
	const struct qt_caller *caller)
{
	struct waiting *const waiting = waiting_in(shadow, frame);
	enum knowledge knowledge = IS_ROOT;

	if (caller != nullptr)
		knowledge = caller->is_unknown ? IN_DOUBT : HAS_CALLER;
	waiting->address = address;
	if (waiting->count++ == 0) {
		waiting->knowledge = knowledge;
		if (caller != nullptr)
			waiting->caller = *caller;
	} else if (knowledge != waiting->knowledge ||
		(knowledge == HAS_CALLER && caller->label != waiting->caller.label)) {
		waiting->knowledge = IN_DOUBT;
	}
}

void
qt_shadow_switch(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	struct qt_caller *caller = top(shadow);

	set_aside(shadow, shadow->site.frame, NUMBER_UNKNOWN, caller);
	for (; caller != nullptr && !caller->is_unknown; caller = under(shadow, caller))
		set_aside(shadow, caller->frame, caller->address, under(shadow, caller));
	qt_shadow_take_up(shadow, next);
}

/* A signal can stop a loop that begins at its function's first instruction. */
bool
qt_shadow_is_resumed(const struct qt_shadow_stack *shadow, const struct qt_site *site)
{
	const struct waiting *const waiting = waiting_in(shadow, site->frame);

	return !site->starts_symbol || site->flow == QT_FLOW_SIGRETURN ||
		(waiting->count > 0 && waiting->address == site->address);
}

void
qt_shadow_take_up(struct qt_shadow_stack *shadow, const struct qt_site *next)
{
	const size_t limit = shadow->waiting->count;

	cut_to(shadow, 0);
	shadow->is_replaced = true;
	if (!qt_shadow_is_resumed(shadow, next))
		return;
	for (uint32_t frame = next->frame;; frame = top(shadow)->frame) {
		struct waiting *const waiting = waiting_in(shadow, frame);
		const enum knowledge knowledge = waiting->count > 0 &&
				shadow->callers.count < limit ?
			waiting->knowledge :
			IN_DOUBT;

		waiting->count -= waiting->count > 0;
		if (knowledge == IN_DOUBT)
			push(shadow,
				(struct qt_caller){
					.address = NUMBER_UNKNOWN, .is_unknown = true });
		if (knowledge != HAS_CALLER)
			break;
		push(shadow, waiting->caller);
	}
	for (struct qt_caller *low = shadow->callers.at, *high = top(shadow); low < high;
		low++, high--) {
		const struct qt_caller outer = *high;

		*high = *low;
		*low = outer;
	}
}
