#include "cli/options.h"

static void
refuse_options(struct tool *tool, const struct row_type *row_type)
{
	const struct command *const command = tool->command;

	for (const char *letter = row_type->refused_options; letter != nullptr && *letter != '\0';
		letter++)
		if (tool_has(tool, *letter))
			tool_fail(tool, "--%s does not go with %s%s",
				options_find(command, *letter)->name,
				row_type->letter != '\0' ? "--" : "",
				row_type->letter != '\0' ?
					options_find(command, row_type->letter)->name :
					row_type->name);
}

static void
add(struct layout *layout, const struct column_def *def)
{
	if (layout_has(layout, def->column))
		return;
	layout->columns[layout->count++] = def->column;
	layout->needs |= def->needs;
}

static const struct column_def *
find_column_def(struct tool *tool, const struct row_type *row_type, struct text name)
{
	enum column column = column_named(name);
	struct buffer choices = {};

	if (column == COL_FIRST && options_given(tool, &option_sum))
		column = COL_TIME;

	for (const struct column_def *def = row_type->columns; def->column != COL_NONE; def++)
		if (def->column == column)
			return def;
	for (const struct column_def *def = row_type->columns; def->column != COL_NONE; def++)
		buffer_printf(&choices, " %s", column_name(def->column));
	report_add(&tool->report, STATUS_FAILED, "-f: no column \"%.*s\"; choose from%.*s",
		TEXT_FORMAT(name), TEXT_FORMAT(choices));
	buffer_free(&choices);
	tool_stop(tool);
}

static bool
has_weight(const struct layout *layout)
{
	for (size_t i = 0; i < layout->count; i++)
		if (column_is_weight(layout->columns[i]))
			return true;
	return false;
}

void
tool_choose_row_type(struct tool *tool, size_t index)
{
	const struct row_type *const row_type = &tool->command->row_types[index];
	const char *const list = tool_option(tool, 'f');
	const bool has_defaults = list == nullptr || *list == '+';
	const bool is_summing = options_given(tool, &option_sum);
	const bool is_sampling = options_given(tool, &option_interval);
	const struct column_def count = { .column = COL_COUNT };
	struct text rest = list != nullptr ? text_of(list) : (struct text){};
	struct text name;

	refuse_options(tool, row_type);
	for (const struct column_def *def = row_type->columns; def->column != COL_NONE; def++)
		if (has_defaults && (def->use == DEFAULT || (def->use == SAMPLED && is_sampling)))
			add(&tool->layout, def);
	if (is_summing && has_defaults)
		add(&tool->layout, &count);
	while (text_split(&rest, ',', &name)) {
		if (text_starts(name, "+"))
			name = text_after(name, 1);
		add(&tool->layout, find_column_def(tool, row_type, text_trim(name)));
	}
	if (is_summing && !has_weight(&tool->layout))
		add(&tool->layout, &count);
}

void
options_lay_out(struct tool *tool)
{
	const struct row_type *const row_types = tool->command->row_types;
	size_t chosen = 0;

	for (size_t i = 1; row_types[i].columns != nullptr; i++)
		if (tool_has(tool, row_types[i].letter))
			chosen = i;
	tool_choose_row_type(tool, chosen);
}
