#include <limits.h>

#include "callgrind.h"
#include "cli/arguments.h"
#include "listing.h"

/* So many rows fit on a screen. */
constexpr long long PRETTY_ROWS = 20;

static const struct tool_option option_callgrind = { LONG_ONLY, "callgrind", nullptr,
	"write Callgrind's format, with source lines, for KCachegrind", 0 };
static const struct tool_option option_calls = { LONG_ONLY, "calls", nullptr,
	"print who called whom instead", 0 };
static const struct tool_option option_top = { 'n', "top", "N",
	"print only the N largest; 0 is all (default 20 with -P)", 0 };
static const struct tool_option option_pretty = { 'P', "pretty", nullptr,
	"print for people: aligned, with percentages and bars", 0 };

static const struct command command = {
	.name = "qt-prof",
	.summary = "Print what each function in a trace cost.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-prof -P -r root -K vmlinux trace",
	.options = { &option_callgrind, &option_calls, &option_columns, &option_header,
		&option_kernel, &option_mangled, &option_top, &option_pids, &option_pretty,
		&option_root, &option_time, &option_compress },
	.row_types = { { .columns = function_columns },
		{ .option = &option_calls, .columns = edge_columns } },
};

static void
refuse_with_callgrind(struct tool *tool)
{
	static const struct tool_option *const others[] = { &option_calls, &option_columns,
		&option_header, &option_top, &option_pretty };

	for (size_t i = 0; i < countof(others); i++)
		if (tool_has(tool, others[i]))
			tool_fail(tool, "--%s does not go with --callgrind", others[i]->name);
}

/* A second pass over the trace meets the same damage: drop the messages that it repeats. */
static void
drop_repeats(struct buffer *messages, size_t old_length)
{
	size_t kept = old_length;

	for (size_t at = old_length, size; at < messages->length; at += size) {
		size = strlen(messages->bytes + at) + 1;
		if (memmem(messages->bytes, old_length, messages->bytes + at, size) == nullptr) {
			memmove(messages->bytes + kept, messages->bytes + at, size);
			kept += size;
		}
	}
	messages->length = kept;
}

static void
print_callgrind(struct tool *tool, struct qt_profile *profile, struct qt_trace *trace,
	struct qt_locator *locator)
{
	const size_t old_length = tool->report.messages.length;
	qt_place_list places;

	if (!qt_places_read(&places, &profile->functions, trace, locator, &tool->selection, nullptr,
		    nullptr))
		tool_stop(tool);
	drop_repeats(&tool->report.messages, old_length);
	callgrind_print(&tool->sink, profile, &places,
		qt_has_kernel(qt_target(trace)) ? "Cycles" : "Ir", argument_input(tool));
	free(places.at);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const bool is_callgrind = tool_has(tool, &option_callgrind);
	const bool has_edges = tool_has(tool, &option_calls);
	const bool is_pretty = tool_has(tool, &option_pretty);
	const long long top = argument_number(
		tool, &option_top, 0, LLONG_MAX, is_pretty ? PRETTY_ROWS : 0);
	const bool has_lines = is_callgrind || layout_has(&tool->layout, COL_FILE) ||
		layout_has(&tool->layout, COL_LINE);
	const struct qt_symbol_options options = {
		.root = tool_option(tool, &option_root),
		.kernel = tool_option(tool, &option_kernel),
		.flags = (tool_has(tool, &option_mangled) ? SYM_MANGLED : 0) |
			(has_lines ? SYM_LINES | SYM_QUIET_IF_NO_LINES : 0),
	};
	const unsigned needs = tool->layout.needs | (has_edges ? QT_PROFILE_CALLS : 0) |
		(is_callgrind ? QT_PROFILE_CALL_SITES : 0);

	if (is_callgrind)
		refuse_with_callgrind(tool);

	struct qt_trace *const trace = tool_require(tool,
		needs != 0 ? qt_open(argument_input(tool), &tool->report) :
			     qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct qt_locator *const locator = tool_require(
		tool, qt_locator_open(trace, &options, &tool->report));
	struct qt_profile profile;

	if (needs != 0)
		qt_narrow_to_shard(trace, &tool->selection);
	if (!qt_profile_read(&profile, trace, locator, needs, &tool->selection))
		tool_stop(tool);
	if (has_edges && !profile.has_calls)
		tool_fail(tool, "%s: has only counts, so no calls; record it without -c",
			argument_input(tool));
	if (is_callgrind)
		print_callgrind(tool, &profile, trace, locator);
	else
		listing_print(tool, &profile,
			(struct listing_options){ has_edges, is_pretty,
				top > 0 ? (size_t)top : SIZE_MAX,
				qt_target(trace)->address_digits });

	qt_locator_warn(locator,
		(struct sym_total){ profile.cycles,
			qt_has_kernel(qt_target(trace)) ? "cycle" : "instruction", "symbol" });
	qt_profile_free(&profile);
	qt_locator_close(locator);
	qt_close(trace);
	return tool_finish(tool);
}
