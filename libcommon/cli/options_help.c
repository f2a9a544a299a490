/* completions/help.awk reads this text, so its layout is an interface. */
#include "cli/options.h"

constexpr int HELP_INDENT = 24;

static void
add_option(struct buffer *text, const struct tool_option *option)
{
	const size_t start = text->length;

	if (option->flags & OPTION_LONG_ONLY)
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
add_shape(struct buffer *text, const struct command *command, const struct shape *shape)
{
	if (shape->name != nullptr)
		buffer_printf(text, "\ncolumns of %s%s:\n", shape->name,
			shape == command->shapes ? " (* by default)" : "");
	else if (shape->letter == '\0')
		buffer_printf(text, "\ncolumns (* by default):\n");
	else
		buffer_printf(
			text, "\ncolumns with --%s:\n", options_find(command, shape->letter)->name);
	for (const struct column_offer *offer = shape->offers; offer->column != COL_NONE; offer++)
		buffer_printf(text, "  %c %-12s %s\n", offer->use == DEFAULT ? '*' : ' ',
			column_name(offer->column), offer->help);
}

void
options_help(const struct command *command, bool is_full, struct buffer *text)
{
	static const struct tool_option help = { 'h', "help", nullptr, "print this help", 0 };
	static const struct tool_option version = { 0, "version", nullptr, "print the version",
		OPTION_LONG_ONLY };

	buffer_printf(text, "usage: %s [options] %s\n%s\n", command->name, command->operands,
		command->summary);
	if (is_full) {
		buffer_printf(text, "\noptions:\n");
		for (const struct tool_option *const *option = command->options; *option != nullptr;
			option++)
			add_option(text, *option);
		add_option(text, &help);
		add_option(text, &version);
		for (const struct shape *shape = command->shapes; shape->offers != nullptr; shape++)
			if (shape->offers->column != COL_NONE)
				add_shape(text, command, shape);
	}
	buffer_printf(text, "\nexample:\n  %s\n\n", command->example);
	buffer_printf(
		text, is_full ? "See %s(1) and tracetab(7).\n" : "See %s --help.\n", command->name);
}
