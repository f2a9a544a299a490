/* How a command declares itself. Its --help, and from that its completions, follow. */
#pragma once

#include "base/buffer.h"
#include "cli/options.h"
#include "tsv/write/layout.h"

constexpr size_t OPTIONS_LIMIT = 32;
constexpr size_t ROW_TYPES_LIMIT = 10;

/* One kind of row that a tool prints. The usual one comes first. */
struct row_type {
	const struct tool_option *option; /* that asks for it */
	const char *name; /* in place of an option, if the command calls tool_choose_row_type */
	const struct column_def *columns;
	const struct column_def *weight; /* that -s adds if none was chosen; NULL for count */
	const struct tool_option *conflicts[OPTIONS_LIMIT];
};

struct command {
	const char *name;
	const char *summary;
	const char *operands; /* for the usage line */
	size_t least_operands, most_operands;
	bool takes_command; /* the options end at the first operand */
	const char *example;
	const struct tool_option *options[OPTIONS_LIMIT + 1];
	struct row_type row_types[ROW_TYPES_LIMIT + 1];
};

/* Add the usage line and an example, or with is_full all of --help. */
void command_help(const struct command *, bool is_full, struct buffer *);
