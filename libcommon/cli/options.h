/* The parts of tool_start. Each ends the program on bad usage. */
#pragma once

#include "cli/tool.h"

/* Fill in the tool's options and operands. */
void options_parse(struct tool *, int argc, char **argv);

/* NULL if the command has no such option. */
const struct tool_option *options_find(const struct command *, char letter);

/* Whether the option was given, and is this shared one rather than another with its letter. */
bool options_given(const struct tool *, const struct tool_option *);

/* From -t, -a, -p and --shard. */
void options_select(struct tool *);

/* From the shape's option, -f and -s. */
void options_lay_out(struct tool *);

/* The usage line and an example, or with is_full all of --help. */
void options_help(const struct command *, bool is_full, struct buffer *);
