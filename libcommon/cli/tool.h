/*
 * The frame of every command: options, help, the choice of columns, messages and the exit status.
 * A command declares itself in a struct command; --help, and from it the completions, follow.
 */
#pragma once

#include "base/report.h"
#include "base/selection.h"
#include "tsv/columns.h"
#include "tsv/write/sink.h"

enum option_flag {
	OPTION_LONG_ONLY = 1 << 0, /* the letter is just its name in the code */
	OPTION_ARGUMENT_OPTIONAL = 1 << 1,
	OPTION_LIST = 1 << 2,        /* if it is repeated, its arguments are joined by commas */
	OPTION_FOR_OPERAND = 1 << 3, /* it belongs to the next operand; a tool has at most one */
	OPTION_LINES = 1 << 4, /* as OPTION_LIST, but joined by newlines: they may hold commas */
};

struct tool_option {
	char letter;
	const char *name;
	const char *argument; /* its name in the help, or NULL */
	const char *help;
	unsigned flags;
};

/* The options that mean the same in every tool. tool_start acts on them. */
extern const struct tool_option option_addresses, option_append, option_columns, option_compress,
	option_header, option_interval, option_kernel, option_mangled, option_pids,
	option_real_time, option_root, option_shard, option_sum, option_time;

/* One kind of row that a tool prints. */
struct row_type {
	char letter; /* of the option that asks for it; 0 for the usual one, which comes first */
	const struct column_def *columns;
	const char *refused_options; /* letters */
	const char
		*name; /* in place of letters, if the command calls tool_choose_row_type itself */
};

constexpr size_t OPTIONS_LIMIT = 24;
constexpr size_t ROW_TYPES_LIMIT = 10;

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

struct tool {
	const struct command *command;
	char *options[128]; /* by letter: NULL if not given, else the argument or "" */
	const char **operands;
	const char *
		*operand_options; /* for each, the argument of its OPTION_FOR_OPERAND, or NULL */
	size_t operand_count;
	struct selection selection;
	struct layout layout;
	struct sink sink;
	struct report report;
};

/* Read the command line. On bad usage, --help and --version this does not return. */
struct tool *tool_start(const struct command *, int argc, char **argv);

/* Lay out the columns of a named shape, by its index. Ends the program on bad usage. */
void tool_choose_row_type(struct tool *, size_t index);

/* Print the messages so far, for a run that may well end with a signal. The status stays. */
void tool_tell(struct tool *);

/* Finish the output, print the report and return the exit status. */
int tool_finish(struct tool *);

/* Stop, after something has been reported. */
[[noreturn]] void tool_stop(struct tool *);

/* Stop here if something could not be opened, which has been reported. Else returns it. */
[[gnu::returns_nonnull]] void *tool_require(struct tool *, void *opened);

/* Stop with a message and status 2. */
[[noreturn]] void tool_fail(struct tool *, const char *format, ...) PRINTF_LIKE(2);

/* Call before reading standard input: if that is a terminal, stop with the usage and an example. */
void tool_refuse_terminal(struct tool *);

static inline const char *
tool_option(const struct tool *tool, char letter)
{
	return tool->options[(unsigned char)letter];
}

static inline bool
tool_has(const struct tool *tool, char letter)
{
	return tool_option(tool, letter) != nullptr;
}
