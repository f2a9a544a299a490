#include "cli/arguments.h"

#include <bsd/stdlib.h>

#include "cli/options.h"

long long
argument_number(struct tool *tool, char letter, long long least, long long most, long long usual)
{
	const char *const argument = tool_option(tool, letter);
	const char *problem;

	if (argument == nullptr)
		return usual;

	const long long number = strtonum(argument, least, most, &problem);

	if (problem != nullptr)
		tool_fail(tool, "--%s %s: the number is %s",
			options_find(tool->command, letter)->name, argument, problem);
	return number;
}

double
argument_percent(struct tool *tool, char letter)
{
	const char *const argument = tool_option(tool, letter);
	char *end;

	if (argument == nullptr)
		return 0;

	const double percent = strtod(argument, &end);

	if (end == argument || end[*end == '%'] != '\0' || !(percent >= 0 && percent <= 100))
		tool_fail(tool, "--%s %s: give a percentage from 0 to 100, such as 0.5",
			options_find(tool->command, letter)->name, argument);
	return percent;
}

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
