/* The input of the tools that read folded stacks. */
#pragma once

#include "cli/tool.h"
#include "profile/profile.h"

extern const struct tool_option option_stack_fields, option_stack_weight;

/*
 * Read a tool's operands, or else standard input, into a profile and sum it. A profile with two
 * sides takes one operand for each, or one input with two weights on a line. An input that holds no
 * stacks ends the program.
 */
void tool_read_stacks(struct tool *, struct profile *);
