/* One run of a command: its options and operands, its output, its messages and its exit status. */
#pragma once

#include "base/report.h"
#include "base/selection.h"
#include "cli/command.h"
#include "tsv/write/sink.h"

struct tool {
	const struct command *command;
	char *arguments[OPTIONS_LIMIT]; /* of each of its options: see tool_option */
	const char **operands;
	const char **operand_options; /* the OPTION_FOR_OPERAND of each, or NULL */
	size_t operand_count;
	struct selection selection;
	struct layout layout;
	struct sink sink;
	struct report report;
};

/* Read the command line. On bad usage, --help and --version this does not return. */
struct tool *tool_start(const struct command *, int argc, char **argv);

/* Lay out the columns of a row type, by its index. Ends the program on bad usage. */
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

[[noreturn]] void tool_stop_with_usage(struct tool *);

/* Call before reading standard input: if that is a terminal, stop with the usage and an example. */
void tool_refuse_terminal(struct tool *);

/* NULL if the option was not given, else its argument or "". */
const char *tool_option(const struct tool *, const struct tool_option *);

static inline bool
tool_has(const struct tool *tool, const struct tool_option *option)
{
	return tool_option(tool, option) != nullptr;
}
