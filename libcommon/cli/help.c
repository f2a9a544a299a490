/* completions/help.awk reads this text, so its layout is an interface. */
#include "cli/command.h"

constexpr int HELP_INDENT = 24;

static void
add_option(struct buffer *text, const struct tool_option *option)
{
	const size_t start = text->length;

	if (option->letter == LONG_ONLY)
		buffer_printf(text, "      --%s", option->name);
	else
		buffer_printf(text, "  -%c, --%s", option->letter, option->name);
	if (option->argument != nullptr)
		buffer_printf(text, option->flags & OPTION_ARGUMENT_OPTIONAL ? "[=%s]" : "=%s",
			option->argument);

	const size_t width = text->length - start;

	buffer_fill(text, ' ', width + 2 < HELP_INDENT ? HELP_INDENT - width : 2);
	buffer_printf(text, "%s\n", option->help);
}

static void
add_row_type(struct buffer *text, const struct command *command, const struct row_type *row_type)
{
	if (row_type->name != nullptr)
		buffer_printf(text, "\ncolumns of %s%s:\n", row_type->name,
			row_type == command->row_types ? " (* by default)" : "");
	else if (row_type->option == nullptr)
		buffer_printf(text, "\ncolumns (* by default):\n");
	else
		buffer_printf(text, "\ncolumns with --%s:\n", row_type->option->name);
	for (const struct column_def *def = row_type->columns; def->column != COL_NONE; def++)
		buffer_printf(text, "  %c %-12s %s\n",
			def->use == DEFAULT || def->use == UNSUMMED ? '*' : ' ',
			column_name(def->column), def->help);
}

void
command_help(const struct command *command, bool is_full, struct buffer *text)
{
	static const struct tool_option help = { 'h', "help", nullptr, "print this help", 0 };
	static const struct tool_option version = { LONG_ONLY, "version", nullptr,
		"print the version", 0 };

	buffer_printf(text, "usage: %s [options] %s\n%s\n", command->name, command->operands,
		command->summary);
	if (is_full) {
		buffer_printf(text, "\noptions:\n");
		for (const struct tool_option *const *option = command->options; *option != nullptr;
			option++)
			add_option(text, *option);
		add_option(text, &help);
		add_option(text, &version);
		for (const struct row_type *row_type = command->row_types;
			row_type->columns != nullptr; row_type++)
			if (row_type->columns->column != COL_NONE)
				add_row_type(text, command, row_type);
	}
	buffer_printf(text, "\nexample:\n  %s\n\n", command->example);
	buffer_printf(
		text, is_full ? "See %s(1) and tracetab(7).\n" : "See %s --help.\n", command->name);
}
