/*
 * Stacks as fields. One stack is mostly like the last, so only the frames that differ are copied,
 * and each frame is escaped once.
 */
#pragma once

#include "base/stacks.h"

/* A frame's name, or NULL bytes if it is unknown. Under -s, equal names need equal numbers. */
typedef struct text frame_namer(const void *source, uint32_t frame);

/* The formatter must outlive an output that was given its stacks. */
struct stack_formatter *stack_formatter_open(
	const struct stack_tree *, frame_namer *, const void *source);
void stack_formatter_close(struct stack_formatter *);

/* Call after emptying the tree. Frames keep their numbers. */
void stack_formatter_restart(struct stack_formatter *);

/* The frames of any stack but the empty one, joined by semicolons; valid until the next call. */
struct text stack_format(struct stack_formatter *, uint32_t stack);
