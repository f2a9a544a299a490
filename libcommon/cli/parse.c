#include <getopt.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/start.h"

/* What getopt_long returns, other than a letter. LONG_OPTION is added to an option's index. */
enum { OPERAND = 1, HELP = 256, VERSION = 257, LONG_OPTION = 258 };

struct getopt_tables {
	char letters[2 * OPTIONS_LIMIT + 4];
	struct option names[OPTIONS_LIMIT + 3];
};

static void
build_tables(const struct command *command, struct getopt_tables *tables)
{
	char *letter = stpcpy(tables->letters, command->takes_command ? "+:h" : "-:h");
	struct option *name = tables->names;

	*name++ = (struct option){ "help", no_argument, nullptr, HELP };
	*name++ = (struct option){ "version", no_argument, nullptr, VERSION };
	for (size_t i = 0; command->options[i] != nullptr; i++) {
		const struct tool_option *const option = command->options[i];
		int has_argument = option->argument != nullptr ? required_argument : no_argument;

		if (option->flags & OPTION_ARGUMENT_OPTIONAL)
			has_argument = optional_argument;
		*name++ = (struct option){ option->name, has_argument, nullptr,
			LONG_OPTION + (int)i };
		if (option->letter == LONG_ONLY)
			continue;
		*letter++ = option->letter;
		if (option->argument != nullptr)
			*letter++ = ':';
	}
}

static size_t
index_of(const struct command *command, int got)
{
	size_t index = 0;

	if (got >= LONG_OPTION)
		return (size_t)(got - LONG_OPTION);
	while (command->options[index]->letter != got)
		index++;
	return index;
}

static void
store(struct tool *tool, size_t index, const char *argument)
{
	const struct tool_option *const option = tool->command->options[index];
	char **const stored = &tool->arguments[index];
	AUTO_FREE char *const earlier = *stored;

	if (option->flags & OPTION_FOR_OPERAND) {
		if (tool->operand_options[tool->operand_count] != nullptr)
			tool_fail(tool, "--%s is given twice for one operand", option->name);
		tool->operand_options[tool->operand_count] = argument;
		return;
	}
	if (earlier != nullptr && option->argument != nullptr &&
		!(option->flags & (OPTION_LIST | OPTION_LINES)))
		tool_fail(tool, "--%s is given twice", option->name);
	if (argument != nullptr && *argument == '\0')
		tool_fail(tool, "the argument of --%s is empty", option->name);
	if (earlier != nullptr && argument != nullptr)
		*stored = format_string(
			"%s%c%s", earlier, option->flags & OPTION_LINES ? '\n' : ',', argument);
	else
		*stored = format_string("%s", argument != nullptr ? argument : "");
}

[[noreturn]] static void
refuse(struct tool *tool, int problem, const char *word)
{
	const char *const name = tool->command->name;
	const char short_form[] = { '-', (char)optopt, '\0' };
	const char *const option = optopt > 0 && optopt < HELP ? short_form : word;

	if (problem == ':')
		tool_fail(tool, "%s needs an argument; see %s --help", option, name);
	if (optopt >= HELP)
		tool_fail(tool, "%s: this option takes no argument", option);
	tool_fail(tool, "unknown option %s; see %s --help", option, name);
}

void
parse_command_line(struct tool *tool, int argc, char **argv)
{
	struct getopt_tables tables = {};
	int got;

	build_tables(tool->command, &tables);
	tool->operands = allocate((size_t)argc, sizeof(*tool->operands));
	tool->operand_options = allocate((size_t)argc, sizeof(*tool->operand_options));
	while ((got = getopt_long(argc, argv, tables.letters, tables.names, nullptr)) != -1) {

		if (got == '?' || got == ':')
			refuse(tool, got, argv[optind - 1]);
		if (got == 'h' || got == HELP)
			command_help(tool->command, true, &tool->sink.buffer);
		if (got == VERSION)
			buffer_printf(&tool->sink.buffer, "%s (tracetab) %s\n", tool->command->name,
				TRACETAB_VERSION);
		if (got == 'h' || got == HELP || got == VERSION)
			exit(tool_finish(tool));
		if (got == OPERAND)
			tool->operands[tool->operand_count++] = optarg;
		else
			store(tool, index_of(tool->command, got), optarg);
	}
	while (optind < argc)
		tool->operands[tool->operand_count++] = argv[optind++];
	if (tool->operand_options[tool->operand_count] != nullptr)
		tool_fail(tool, "%s: this must come before the operand that it is for",
			tool->operand_options[tool->operand_count]);
}
