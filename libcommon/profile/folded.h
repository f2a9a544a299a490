/*
 * Folded stacks: frames joined by semicolons, and a weight. folded_fields.c finds them in wider
 * rows, and stack_parser.c merges them.
 */
#pragma once

#include "cli/tool.h"
#include "profile/profile.h"

extern const struct tool_option option_stack_fields, option_stack_weight;

/*
 * Read a tool's operands, or else standard input, into a profile and sum it. A profile with two
 * sides takes one operand for each, or one input with two weights on a line. An input that holds no
 * stacks ends the program.
 */
void folded_read(struct tool *, struct profile *);
