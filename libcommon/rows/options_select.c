#include "base/memory.h"
#include "rows/options.h"

static struct range
parse_range(struct tool *tool, const struct tool_option *option,
	bool (*parse)(struct text, uint64_t *), const char *units)
{
	struct range range = RANGE_ALL;

	if (!options_given(tool, option))
		return range;

	const char *const argument = tool_option(tool, option->letter);
	struct text to = text_of(argument);
	struct text from;

	if (!text_split(&to, ':', &from) || to.bytes == NULL ||
		(from.length > 0 && !parse(text_trim(from), &range.from)) ||
		(to.length > 0 && !parse(text_trim(to), &range.to)))
		tool_fail(tool, "-%c %s: give %s %s; either may be left out", option->letter,
			argument, option->argument, units);
	if (range.from > range.to)
		tool_fail(
			tool, "-%c %s: the range ends before it starts", option->letter, argument);
	return range;
}

/* Microseconds, from a number that may have a fraction and a unit. */
static bool
parse_real_time(struct text text, uint64_t *microseconds)
{
	static const struct {
		const char *name;
		unsigned digits;
	} units[] = { { "us", 0 }, { "ms", 3 }, { "s", 6 }, { "", 0 } };
	size_t unit = 0;
	struct text whole;
	uint64_t fraction = 0;

	while (!text_ends(text, units[unit].name))
		unit++;
	text.length -= strlen(units[unit].name);
	if (!text_split(&text, '.', &whole) || !parse_decimal(text_trim(whole), microseconds) ||
		(text.bytes != NULL &&
			(text.length > units[unit].digits || !parse_decimal(text, &fraction))))
		return false;
	for (size_t digit = 0; digit < units[unit].digits; digit++) {
		if (__builtin_mul_overflow(*microseconds, 10, microseconds))
			return false;
		fraction *= digit < text.length ? 1 : 10;
	}
	return !__builtin_add_overflow(*microseconds, fraction, microseconds);
}

static void
parse_pids(struct tool *tool)
{
	struct selection *const selection = &tool->selection;
	struct text rest = text_of(tool_option(tool, option_pids.letter));
	struct text item;

	selection->pids = allocate(rest.length, sizeof(*selection->pids));
	while (text_split(&rest, ',', &item)) {
		uint64_t *const pid = &selection->pids[selection->pid_count++];

		if (!parse_decimal(text_trim(item), pid) || *pid > UINT32_MAX)
			tool_fail(tool, "-p: \"%.*s\" is not a pid; give numbers joined by commas",
				TEXT_FORMAT(item));
	}
}

void
options_select(struct tool *tool)
{
	tool->selection.time = options_given(tool, &option_real_time) ?
		parse_range(tool, &option_real_time, parse_real_time,
			"in microseconds, or as in 250ms or 1.5s") :
		parse_range(tool, &option_time, parse_decimal, "in cycles");
	tool->selection.address = parse_range(tool, &option_addresses, parse_address, "in hex");
	if (options_given(tool, &option_pids))
		parse_pids(tool);
}
