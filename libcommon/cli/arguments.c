#include "cli/arguments.h"

#include <bsd/stdlib.h>

long long
argument_number(struct tool *tool, const struct tool_option *option, long long least,
	long long most, long long usual)
{
	const char *const argument = tool_option(tool, option);
	const char *problem;

	if (argument == nullptr)
		return usual;

	const long long number = strtonum(argument, least, most, &problem);

	if (problem != nullptr)
		tool_fail(tool, "--%s %s: the number is %s", option->name, argument, problem);
	return number;
}

double
argument_percent(struct tool *tool, const struct tool_option *option)
{
	const char *const argument = tool_option(tool, option);
	char *end;

	if (argument == nullptr)
		return 0;

	const double percent = strtod(argument, &end);

	if (end == argument || end[*end == '%'] != '\0' || !(percent >= 0 && percent <= 100))
		tool_fail(tool, "--%s %s: give a percentage from 0 to 100, such as 0.5",
			option->name, argument);
	return percent;
}
