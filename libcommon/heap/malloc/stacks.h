/* The threads' stacks in a process that uses glibc, and which parts of them are dead. */
#pragma once

#include "heap/space.h"

struct thread_stack {
	struct range memory; /* with the thread-local variables, unless it is the main stack */
	uint64_t dead_end;   /* nothing below this is in use */
	uint32_t thread;     /* its id, or 0 if that is not known */
	bool has_ended;
	uint64_t kept[2]; /* once it has: the addresses of the words that still count, or 0 */
};

typedef VEC(struct thread_stack) stack_list;

/* Add those in the ranges of a map that have a value. They do not overlap, and come in order. */
void stacks_find(struct heap_space *, const struct range_map *, uint32_t value, stack_list *);

/* NULL if there is none. */
struct thread_stack *stack_holding(const stack_list *, uint64_t address);
