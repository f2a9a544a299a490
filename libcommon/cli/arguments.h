/* Checks of options and operands that several tools make. Bad usage ends the program. */
#pragma once

#include "cli/tool.h"

/* The whole number that an option gives, or else the usual one. */
long long argument_number(struct tool *, const struct tool_option *, long long least,
	long long most, long long usual);

/* From 0 to 100, with or without a percent sign. 0 if the option is not given. */
double argument_percent(struct tool *, const struct tool_option *);

/* Make sure that there are files to read: "-" if none was given, and two for the option -d. */
void arguments_require_inputs(struct tool *, bool is_diff);

/* The only operand, or "-" if none was given. */
const char *argument_input(struct tool *);
