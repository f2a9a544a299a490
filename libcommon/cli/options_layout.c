#include "cli/options.h"

static void
refuse_options(struct tool *tool, const struct shape *shape)
{
	const struct command *const command = tool->command;

	for (const char *letter = shape->refused_options; letter != nullptr && *letter != '\0';
		letter++)
		if (tool_has(tool, *letter))
			tool_fail(tool, "--%s does not go with %s%s",
				options_find(command, *letter)->name,
				shape->letter != '\0' ? "--" : "",
				shape->letter != '\0' ? options_find(command, shape->letter)->name :
							shape->name);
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
	struct buffer choices = {};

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
tool_choose_shape(struct tool *tool, size_t index)
{
	const struct shape *const shape = &tool->command->shapes[index];
	const char *const list = tool_option(tool, 'f');
	const bool has_defaults = list == nullptr || *list == '+';
	const bool is_summing = options_given(tool, &option_sum);
	const bool is_sampling = options_given(tool, &option_interval);
	const struct column_offer count = { .column = COL_COUNT };
	struct text rest = list != nullptr ? text_of(list) : (struct text){};
	struct text name;

	refuse_options(tool, shape);
	for (const struct column_offer *offer = shape->offers; offer->column != COL_NONE; offer++)
		if (has_defaults &&
			(offer->use == DEFAULT || (offer->use == SAMPLED && is_sampling)))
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

void
options_lay_out(struct tool *tool)
{
	const struct shape *const shapes = tool->command->shapes;
	size_t chosen = 0;

	for (size_t i = 1; shapes[i].offers != nullptr; i++)
		if (tool_has(tool, shapes[i].letter))
			chosen = i;
	tool_choose_shape(tool, chosen);
}
