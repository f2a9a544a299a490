#include "cli/start.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void
check_directory(struct tool *tool, const char *path)
{
	struct stat info;
	const bool exists = stat(path, &info) == 0;

	if (!exists || !S_ISDIR(info.st_mode))
		tool_fail(tool, "%s: %s", path, strerror(exists ? ENOTDIR : errno));
}

static size_t
requested_row_type(const struct tool *tool)
{
	const struct row_type *const row_types = tool->command->row_types;
	size_t chosen = 0;

	for (size_t i = 1; row_types[i].columns != nullptr; i++)
		if (tool_has(tool, row_types[i].option))
			chosen = i;
	return chosen;
}

static bool
can_sample(const struct command *command)
{
	for (size_t i = 0; command->options[i] != nullptr; i++)
		if (command->options[i] == &option_interval)
			return true;
	return false;
}

struct tool *
tool_start(const struct command *command, int argc, char **argv)
{
	static struct tool tool;

	tool.command = command;
	parse_command_line(&tool, argc, argv);
	if (tool.operand_count < command->least_operands)
		tool_stop_with_usage(&tool);
	if (tool.operand_count > command->most_operands)
		tool_fail(&tool, "%s: one operand too many; see %s --help",
			tool.operands[command->most_operands], command->name);
	parse_selection(&tool);
	if (tool_has(&tool, &option_root))
		check_directory(&tool, tool_option(&tool, &option_root));
	if (command->row_types[0].columns != nullptr && command->row_types[0].name == nullptr)
		tool_choose_row_type(&tool, requested_row_type(&tool));
	if (tool_has(&tool, &option_compress)) {
		if (isatty(STDOUT_FILENO))
			tool_fail(&tool, "-z: will not write compressed data to a terminal");
		sink_compress(&tool.sink, !can_sample(command));
	}
	return &tool;
}
