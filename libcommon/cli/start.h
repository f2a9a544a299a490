/* The steps of tool_start. Each ends the program on bad usage. */
#pragma once

#include "cli/tool.h"

/* Fill in the tool's options and operands. */
void parse_command_line(struct tool *, int argc, char **argv);

/* Fill in its selection, from -t, -a, -p and --shard. */
void parse_selection(struct tool *);
