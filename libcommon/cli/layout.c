#include "cli/tool.h"

static void
refuse_conflicts(struct tool *tool, const struct row_type *row_type)
{
	const struct tool_option *const own = row_type->option;

	for (const struct tool_option *const *other = row_type->conflicts; *other != nullptr;
		other++)
		if (tool_has(tool, *other))
			tool_fail(tool, "--%s does not go with %s%s", (*other)->name,
				own != nullptr ? "--" : "",
				own != nullptr ? own->name : row_type->name);
}

static const struct column_def *
find_column_def(struct tool *tool, const struct row_type *row_type, struct text name)
{
	enum column column = column_named(name);
	struct buffer choices = {};

	if (column == COL_FIRST && tool_has(tool, &option_sum))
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
		if (column_is_weight(layout->columns[i].column))
			return true;
	return false;
}

void
tool_choose_row_type(struct tool *tool, size_t index)
{
	const struct row_type *const row_type = &tool->command->row_types[index];
	const char *const list = tool_has(tool, &option_append) ?
		tool_option(tool, &option_append) :
		tool_option(tool, &option_columns);
	const bool has_defaults = list == nullptr || *list == '+';
	const bool is_summing = tool_has(tool, &option_sum);
	const bool is_sampling = tool_has(tool, &option_interval);
	const struct column_def count = COUNT_COLUMN(nullptr);
	struct text rest = list != nullptr ? text_of(list) : (struct text){};
	struct text name;

	refuse_conflicts(tool, row_type);
	for (const struct column_def *def = row_type->columns; def->column != COL_NONE; def++)
		if (has_defaults &&
			(def->use == DEFAULT || (def->use == SAMPLED && is_sampling) ||
				(def->use == UNSUMMED && !is_summing)))
			layout_add(&tool->layout, def);
	if (is_summing && has_defaults)
		layout_add(&tool->layout, &count);
	while (text_split(&rest, ',', &name)) {
		if (text_starts(name, "+"))
			name = text_after(name, 1);
		layout_add(&tool->layout, find_column_def(tool, row_type, text_trim(name)));
	}
	if (is_summing && !has_weight(&tool->layout))
		layout_add(&tool->layout, row_type->weight != nullptr ? row_type->weight : &count);
}
