/*
 * From the text of a stack to its call in a profile. What a stack shares with the one before it is
 * only compared, not split or looked up.
 */
#pragma once

#include "profile/profile.h"

struct stack_parser {
	struct profile *profile;
	bool has_escapes;
	struct table spellings; /* of frames in the input */

	struct buffer last_stack;
	struct step *steps; /* for each of its frames */
	size_t depth, step_capacity;
	struct buffer scratch;
};

/* Our own stacks have escapes. In those of other tools a backslash is a backslash. */
void stack_parser_init(struct stack_parser *, struct profile *, bool has_escapes);
void stack_parser_free(struct stack_parser *);

/* The stack is frames joined by semicolons, the outermost first. */
uint32_t stack_parser_read(struct stack_parser *, struct text stack);
