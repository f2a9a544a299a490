#include "base/memory.h"
#include "cli/start.h"

static struct range
parse_range(struct tool *tool, const struct tool_option *option,
	bool (*parse)(struct text, uint64_t *), const char *units)
{
	struct range range = RANGE_ALL;

	if (!tool_has(tool, option))
		return range;

	const char *const argument = tool_option(tool, option);
	struct text to = text_of(argument);
	struct text from;

	if (!text_split(&to, ':', &from) || to.bytes == nullptr ||
		(from.length > 0 && !parse(text_trim(from), &range.from)) ||
		(to.length > 0 && !parse(text_trim(to), &range.to)))
		tool_fail(tool, "-%c %s: give %s %s; either may be left out", option->letter,
			argument, option->argument, units);
	if (range.from > range.to)
		tool_fail(
			tool, "-%c %s: the range ends before it starts", option->letter, argument);
	return range;
}

static bool
parse_real_time(struct text text, uint64_t *microseconds)
{
	return parse_duration(text, "us", microseconds);
}

static void
parse_pids(struct tool *tool)
{
	struct selection *const selection = &tool->selection;
	struct text rest = text_of(tool_option(tool, &option_pids));
	struct text item;

	selection->pids = allocate(rest.length, sizeof(*selection->pids));
	while (text_split(&rest, ',', &item)) {
		uint64_t *const pid = &selection->pids[selection->pid_count++];

		if (!parse_decimal(text_trim(item), pid) || *pid > UINT32_MAX)
			tool_fail(tool, "-p: \"%.*s\" is not a pid; give numbers joined by commas",
				TEXT_FORMAT(item));
	}
}

static void
parse_shard(struct tool *tool)
{
	const char *const argument = tool_option(tool, &option_shard);
	struct text second = text_of(argument);
	struct text first;
	uint64_t index;
	uint64_t count;

	if (!text_split(&second, '/', &first) || !parse_decimal(text_trim(first), &index) ||
		second.bytes == nullptr || !parse_decimal(text_trim(second), &count) ||
		index == 0 || index > count || count > UINT32_MAX)
		tool_fail(tool, "--shard %s: give I/N, with I from 1 to N", argument);
	tool->selection.shard = (uint32_t)index;
	tool->selection.shard_count = (uint32_t)count;
}

/* Returns false if -t is not of the form -N: */
static bool
parse_last(struct tool *tool)
{
	const struct text text = text_of(
		tool_has(tool, &option_time) ? tool_option(tool, &option_time) : "");

	return text_starts(text, "-") && text_ends(text, ":") &&
		parse_decimal(
			(struct text){ text.bytes + 1, text.length - 2 }, &tool->selection.last) &&
		tool->selection.last > 0;
}

void
parse_selection(struct tool *tool)
{
	if (tool_has(tool, &option_real_time))
		tool->selection.time = parse_range(tool, &option_real_time, parse_real_time,
			"in microseconds, or as in 250ms or 1.5s");
	else if (parse_last(tool))
		tool->selection.time = RANGE_ALL;
	else
		tool->selection.time = parse_range(tool, &option_time, parse_decimal, "in cycles");
	tool->selection.address = parse_range(tool, &option_addresses, parse_address, "in hex");
	if (tool_has(tool, &option_pids))
		parse_pids(tool);
	if (tool_has(tool, &option_shard))
		parse_shard(tool);
}
