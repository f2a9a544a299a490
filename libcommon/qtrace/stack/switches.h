/*
 * The stacks that wait while their threads are on others, as those of fibers and goroutines do.
 * Nothing tells which one a thread resumes but the function that it goes on in. So each waiting
 * function has its caller noted, and a stack is rebuilt for as long as those are beyond doubt.
 */
#pragma once

#include "qtrace/stack/shadow_stack.h"

/* Set the stack aside, and go on at a site on another. */
void qt_shadow_switch(struct qt_shadow_stack *, const struct qt_site *);

/* Go on at a site in a function that was set aside, with what is known of its callers. */
void qt_shadow_take_up(struct qt_shadow_stack *, const struct qt_site *);

/* Whether a thread that comes to a site is in a call that was set aside, and begins no new one. */
bool qt_shadow_is_resumed(const struct qt_shadow_stack *, const struct qt_site *);

void qt_waiting_init(struct table *);
