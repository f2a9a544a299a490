#include "rows/options.h"

static const struct shape *
choose_shape(struct tool *tool)
{
	const struct command *const command = tool->command;
	const struct shape *chosen = command->shapes;

	for (const struct shape *shape = command->shapes + 1; shape->offers != NULL; shape++)
		if (tool_has(tool, shape->letter))
			chosen = shape;
	for (const char *letter = chosen->refused_options; letter != NULL && *letter != '\0';
		letter++)
		if (tool_has(tool, *letter))
			tool_fail(tool, "--%s does not go with --%s",
				options_find(command, *letter)->name,
				options_find(command, chosen->letter)->name);
	return chosen;
}

static void
add(struct layout *layout, const struct column_offer *offer)
{
	if (layout_has(layout, offer->column))
		return;
	layout->columns[layout->count++] = offer->column;
	layout->needs |= offer->needs;
}

static const struct column_offer *
find_offer(struct tool *tool, const struct shape *shape, struct text name)
{
	enum column column = column_named(name);
	struct buffer choices = { 0 };

	if (column == COL_FIRST && options_given(tool, &option_sum))
		column = COL_TIME;

	for (const struct column_offer *offer = shape->offers; offer->column != COL_NONE; offer++)
		if (offer->column == column)
			return offer;
	for (const struct column_offer *offer = shape->offers; offer->column != COL_NONE; offer++)
		buffer_printf(&choices, " %s", column_name(offer->column));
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
options_lay_out(struct tool *tool)
{
	const struct shape *const shape = choose_shape(tool);
	const char *const list = tool_option(tool, 'f');
	const bool has_defaults = list == NULL || *list == '+';
	const bool is_summing = options_given(tool, &option_sum);
	const struct column_offer count = { .column = COL_COUNT };
	struct text rest = list != NULL ? text_of(list) : (struct text){ 0 };
	struct text name;

	for (const struct column_offer *offer = shape->offers; offer->column != COL_NONE; offer++)
		if (has_defaults && offer->use == DEFAULT)
			add(&tool->layout, offer);
	if (is_summing && has_defaults)
		add(&tool->layout, &count);
	while (text_split(&rest, ',', &name)) {
		if (text_starts(name, "+"))
			name = text_after(name, 1);
		add(&tool->layout, find_offer(tool, shape, text_trim(name)));
	}
	if (is_summing && !has_weight(&tool->layout))
		add(&tool->layout, &count);
}
