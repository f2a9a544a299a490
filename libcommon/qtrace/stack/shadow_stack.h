/*
 * The open calls of one thread. A trace has no registers, so they follow from how each block ends
 * and where control goes next, by the rules in qt-stack(1). All zeros is a thread of which nothing
 * is known.
 */
#pragma once

#include "base/vec.h"
#include "qtrace/stack/sites.h"

/* What suspended a function. All but a call are marks, which the kernel is to return to. */
enum qt_suspension : uint8_t {
	QT_SUSPENDED_CALL,
	QT_SUSPENDED_SIGNAL,    /* the kernel came back to a handler instead */
	QT_SUSPENDED_NESTED,    /* an exception in the kernel */
	QT_SUSPENDED_EXCEPTION, /* one in user mode, but for: */
	QT_SUSPENDED_SYSTEM_CALL,
};

/* A function that waits to go on. */
struct qt_caller {
	uint64_t address; /* where */
	uint64_t callee;  /* where the thread went instead, which tells nameless functions apart */
	uint32_t frame;
	uint32_t label;
	enum qt_suspension kind;
	bool is_unknown;     /* it stands for all the outer calls, after a switch of stacks */
	bool is_in_call;     /* it has set the return address, and has yet to jump */
	bool is_returning;   /* its last block ended in a return */
	bool unwinds_caller; /* as in struct qt_site */
};

struct qt_shadow_stack {
	VEC(struct qt_caller) callers; /* from the outermost */
	struct qt_site site;           /* the last block */
	bool is_newborn;
	bool is_replaced; /* not by calls and returns; for the caller to clear */

	/* For switches.h. The table is NULL where switches are not followed. */
	struct table *waiting;
	uint64_t memory;

	/* The least depth since the caller last set this: the callers below it have not changed. */
	size_t kept;
};

void qt_shadow_free(struct qt_shadow_stack *);

/* The thread goes on at a site. */
void qt_shadow_step(struct qt_shadow_stack *, const struct qt_site *);

/* It takes an exception, and is to go on at the target. Its next step is to the vector. */
void qt_shadow_exception(struct qt_shadow_stack *, enum qt_cause, const struct qt_site *target);

/*
 * Start the shadow stack of a new thread, which either runs on a copy of its parent's stack or not.
 */
void qt_shadow_spawn(struct qt_shadow_stack *child, const struct qt_shadow_stack *parent,
	bool has_parents_stack);

/* Its program is replaced. */
void qt_shadow_exec(struct qt_shadow_stack *);

/* It has run unseen. */
void qt_shadow_forget(struct qt_shadow_stack *);
