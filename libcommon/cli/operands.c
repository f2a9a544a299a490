/* Apart from arguments.c, so that a tool with no numeric option does not load libbsd. */
#include "cli/arguments.h"

void
arguments_require_inputs(struct tool *tool, bool is_diff)
{
	if (is_diff && tool->operand_count != 2)
		tool_fail(tool, "-d compares two files");
	if (is_diff && strcmp(tool->operands[0], "-") == 0 && strcmp(tool->operands[1], "-") == 0)
		tool_fail(tool, "-d cannot read standard input twice");
	if (tool->operand_count == 0) {
		tool_refuse_terminal(tool);
		tool->operands[tool->operand_count++] = "-";
	}
}

const char *
argument_input(struct tool *tool)
{
	arguments_require_inputs(tool, false);
	return tool->operands[0];
}
