#include "cli/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/options.h"
#include "tsv/escape.h"

[[noreturn]] static void
stop_with_usage(struct tool *tool)
{
	struct buffer usage = {};

	options_help(tool->command, false, &usage);
	(void)fwrite(usage.bytes, 1, usage.length, stderr);
	_exit(STATUS_FAILED);
}

static void
check_directory(struct tool *tool, const char *path)
{
	struct stat info;
	const bool exists = stat(path, &info) == 0;

	if (!exists || !S_ISDIR(info.st_mode))
		tool_fail(tool, "%s: %s", path, strerror(exists ? ENOTDIR : errno));
}

struct tool *
tool_start(const struct command *command, int argc, char **argv)
{
	static struct tool tool;

	tool.command = command;
	options_parse(&tool, argc, argv);
	if (tool.operand_count < command->least_operands)
		stop_with_usage(&tool);
	if (tool.operand_count > command->most_operands)
		tool_fail(&tool, "%s: one operand too many; see %s --help",
			tool.operands[command->most_operands], command->name);
	options_select(&tool);
	if (options_given(&tool, &option_root))
		check_directory(&tool, tool_option(&tool, option_root.letter));
	if (command->row_types[0].columns != nullptr && command->row_types[0].name == nullptr)
		options_lay_out(&tool);
	if (options_given(&tool, &option_compress)) {
		if (isatty(STDOUT_FILENO))
			tool_fail(&tool, "-z: will not write compressed data to a terminal");
		sink_compress(&tool.sink, options_find(command, 'i') != &option_interval);
	}
	return &tool;
}

/* Messages quote names from the input, which must not act on the terminal. */
void
tool_tell(struct tool *tool)
{
	struct text rest = buffer_text(&tool->report.messages);
	struct buffer lines = {};
	struct text message;

	while (text_split(&rest, '\0', &message) && message.length > 0) {
		buffer_printf(&lines, "%s: ", tool->command->name);
		escape_for_terminal(&lines, message);
		buffer_add_byte(&lines, '\n');
	}
	if (lines.length > 0)
		(void)fwrite(lines.bytes, 1, lines.length, stderr);
	buffer_free(&lines);
	tool->report.messages.length = 0;
}

int
tool_finish(struct tool *tool)
{
	const enum status status = tool->report.status;

	sink_close(&tool->sink);
	tool_tell(tool);
	report_free(&tool->report);
	free(tool->selection.pids);
	free(tool->operands);
	free(tool->operand_options);
	for (size_t i = 0; i < countof(tool->options); i++)
		free(tool->options[i]);
	return (int)status;
}

/* Whatever the command had open is left to the system. */
void
tool_stop(struct tool *tool)
{
	_exit(tool_finish(tool));
}

void *
tool_require(struct tool *tool, void *opened)
{
	if (opened == nullptr)
		tool_stop(tool);
	return opened;
}

void
tool_fail(struct tool *tool, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report_vadd(&tool->report, STATUS_FAILED, format, arguments);
	va_end(arguments);
	tool_stop(tool);
}

void
tool_refuse_terminal(struct tool *tool)
{
	if (isatty(STDIN_FILENO))
		stop_with_usage(tool);
}
