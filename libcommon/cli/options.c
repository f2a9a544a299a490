#include "cli/options.h"

#include <getopt.h>
#include <stdlib.h>

#include "base/memory.h"

const struct tool_option option_addresses = { 'a', "address", "LO:HI",
	"keep addresses from LO up to HI, in hex", 0 };
const struct tool_option option_append = { 'f', "fields", "LIST",
	"columns to append; +a,b adds to the defaults", OPTION_LIST };
const struct tool_option option_columns = { 'f', "fields", "LIST",
	"columns to print; +a,b adds to the defaults", OPTION_LIST };
const struct tool_option option_compress = { 'z', "zstd", nullptr, "compress the output with zstd",
	0 };
const struct tool_option option_header = { 'H', "header", nullptr, "print a header", 0 };
const struct tool_option option_interval = { 'i', "interval", "SECONDS",
	"take a sample this often; ms and us work too", 0 };
const struct tool_option option_kernel = { 'K', "kernel", "FILE",
	"the kernel's symbols: any file that mapsym reads", 0 };
const struct tool_option option_mangled = { 'm', "mangled", nullptr, "keep names mangled", 0 };
const struct tool_option option_pids = { 'p', "pid", "PIDS", "keep these threads, joined by commas",
	OPTION_LIST };
const struct tool_option option_real_time = { 't', "time", "FROM:TO",
	"keep times from FROM up to TO, in microseconds or with ms or s", 0 };
const struct tool_option option_root = { 'r', "root", "DIR",
	"where the recorded files are (default /)", 0 };
const struct tool_option option_shard = { 'S', "shard", "I/N",
	"keep the Ith of N equal parts of the time", OPTION_LONG_ONLY };
const struct tool_option option_sum = { 's', "sum", nullptr,
	"merge rows that agree in all but time and weights", 0 };
const struct tool_option option_time = { 't', "time", "FROM:TO", "keep times from FROM up to TO",
	0 };

/* Added to the letter of a long option, to tell it from a short one. */
constexpr int LONG = 256;
constexpr int OPERAND = 1; /* with "-" before its letters, getopt_long returns the operands in their
		places */
constexpr int VERSION_LETTER = 2;

struct getopt_tables {
	char letters[2 * OPTIONS_LIMIT + 4];
	struct option names[OPTIONS_LIMIT + 3];
};

static void
build_tables(const struct command *command, struct getopt_tables *tables)
{
	char *letter = stpcpy(tables->letters, command->takes_command ? "+:h" : "-:h");
	struct option *name = tables->names;

	*name++ = (struct option){ "help", no_argument, nullptr, LONG + 'h' };
	*name++ = (struct option){ "version", no_argument, nullptr, LONG + VERSION_LETTER };
	for (size_t i = 0; command->options[i] != nullptr; i++) {
		const struct tool_option *const option = command->options[i];
		int has_argument = option->argument != nullptr ? required_argument : no_argument;

		if (option->flags & OPTION_ARGUMENT_OPTIONAL)
			has_argument = optional_argument;
		*name++ = (struct option){ option->name, has_argument, nullptr,
			LONG + option->letter };
		if (option->flags & OPTION_LONG_ONLY)
			continue;
		*letter++ = option->letter;
		if (option->argument != nullptr)
			*letter++ = ':';
	}
}

const struct tool_option *
options_find(const struct command *command, char letter)
{
	for (const struct tool_option *const *option = command->options; *option != nullptr;
		option++)
		if ((*option)->letter == letter)
			return *option;
	return nullptr;
}

bool
options_given(const struct tool *tool, const struct tool_option *option)
{
	return tool_has(tool, option->letter) &&
		options_find(tool->command, option->letter) == option;
}

static void
store(struct tool *tool, const struct tool_option *option, const char *argument)
{
	char **const stored = &tool->options[(unsigned char)option->letter];
	char *const earlier = *stored;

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
	free(earlier);
}

[[noreturn]] static void
refuse(struct tool *tool, int problem, const char *word)
{
	const char *const name = tool->command->name;
	const char short_form[] = { '-', (char)optopt, '\0' };
	const char *const option = optopt > 0 && optopt < LONG ? short_form : word;

	if (problem == ':')
		tool_fail(tool, "%s needs an argument; see %s --help", option, name);
	if (optopt >= LONG)
		tool_fail(tool, "%s: this option takes no argument", option);
	tool_fail(tool, "unknown option %s; see %s --help", option, name);
}

void
options_parse(struct tool *tool, int argc, char **argv)
{
	struct getopt_tables tables = {};
	int got;

	build_tables(tool->command, &tables);
	tool->operands = allocate((size_t)argc, sizeof(*tool->operands));
	tool->operand_options = allocate((size_t)argc, sizeof(*tool->operand_options));
	while ((got = getopt_long(argc, argv, tables.letters, tables.names, nullptr)) != -1) {
		const char letter = (char)(got % LONG);

		if (got == '?' || got == ':')
			refuse(tool, got, argv[optind - 1]);
		if (letter == 'h')
			options_help(tool->command, true, &tool->sink.buffer);
		if (letter == VERSION_LETTER)
			buffer_printf(&tool->sink.buffer, "%s (tracetab) %s\n", tool->command->name,
				TRACETAB_VERSION);
		if (letter == 'h' || letter == VERSION_LETTER)
			exit(tool_finish(tool));
		if (got == OPERAND)
			tool->operands[tool->operand_count++] = optarg;
		else
			store(tool, options_find(tool->command, letter), optarg);
	}
	while (optind < argc)
		tool->operands[tool->operand_count++] = argv[optind++];
	if (tool->operand_options[tool->operand_count] != nullptr)
		tool_fail(tool, "%s: this must come before the operand that it is for",
			tool->operand_options[tool->operand_count]);
}
