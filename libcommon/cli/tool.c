#include "cli/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tsv/escape.h"

void
tool_stop_with_usage(struct tool *tool)
{
	struct buffer usage = {};

	command_help(tool->command, false, &usage);
	(void)fwrite(usage.bytes, 1, usage.length, stderr);
	_exit(STATUS_FAILED);
}

const char *
tool_option(const struct tool *tool, const struct tool_option *option)
{
	for (size_t i = 0; tool->command->options[i] != nullptr; i++)
		if (tool->command->options[i] == option)
			return tool->arguments[i];
	return nullptr;
}

/* Messages quote names from the input, which must not act on the terminal. */
void
tool_tell(struct tool *tool)
{
	struct text rest = buffer_text(&tool->report.messages);
	AUTO_BUFFER struct buffer lines = {};
	struct text message;

	while (text_split(&rest, '\0', &message) && message.length > 0) {
		buffer_printf(&lines, "%s: ", tool->command->name);
		escape_for_terminal(&lines, message);
		buffer_add_byte(&lines, '\n');
	}
	if (lines.length > 0)
		(void)fwrite(lines.bytes, 1, lines.length, stderr);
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
	for (size_t i = 0; i < countof(tool->arguments); i++)
		free(tool->arguments[i]);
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
		tool_stop_with_usage(tool);
}
