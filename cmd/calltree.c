#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/arguments.h"
#include "profile/folded.h"
#include "profile/lookup.h"
#include "profile/reshape.h"
#include "render/callchart.h"
#include "tsv/write/output.h"

static const struct tool_option option_depth = { 'L', "depth", "N", "print N levels of a tree",
	OPTION_LONG_ONLY };
static const struct tool_option option_down = { 'D', "down", nullptr,
	"print the tree of callees, from the outermost frames", OPTION_LONG_ONLY };
static const struct tool_option option_frame = { 'F', "frame", "NAME",
	"print a frame's callers and callees, or start a tree there", OPTION_LONG_ONLY };
static const struct tool_option option_min = { 'M', "min", "PERCENT",
	"leave out rows with less of the whole", OPTION_LONG_ONLY };
static const struct tool_option option_min_parent = { 'R', "min-parent", "PERCENT",
	"leave out rows with less of their parent", OPTION_LONG_ONLY };
static const struct tool_option option_top = { 'n', "top", "N",
	"print only the N largest under each parent", 0 };
static const struct tool_option option_pretty = { 'P', "pretty", nullptr,
	"print for people: aligned, with percentages and bars", 0 };
static const struct tool_option option_up = { 'U', "up", nullptr,
	"print the tree of callers, from the last frames", OPTION_LONG_ONLY };

static const struct column_def flat_columns[] = {
	{ COL_SELF, DEFAULT, 0, "the weight of the stacks that end in the frame" },
	{ COL_TOTAL, DEFAULT, 0, "that of the stacks that hold it, each counted once" },
	{ COL_FRAME, DEFAULT, 0, "its name" },
	{},
};

static const struct column_def neighbour_columns[] = {
	{ COL_SELF, DEFAULT, 0, "the weight of the stacks that end in the call" },
	{ COL_TOTAL, DEFAULT, 0, "that of the stacks that hold it, each counted once" },
	{ COL_KIND, DEFAULT, 0, "caller, frame or callee" },
	{ COL_FRAME, DEFAULT, 0, "its name" },
	{},
};

static const struct column_def down_columns[] = {
	{ COL_SELF, DEFAULT, 0, "the weight of the stacks that end here" },
	{ COL_TOTAL, DEFAULT, 0, "the same with all callees" },
	{ COL_DEPTH, DEFAULT, 0, "the level in the tree, from 1" },
	{ COL_FRAME, DEFAULT, 0, "the frame's name" },
	{ COL_STACK, EXTRA, 0, "the frames from level 1 to here" },
	{},
};

static const struct column_def up_columns[] = {
	{ COL_TOTAL, DEFAULT, 0, "the weight that level 1 has when it is called this way" },
	{ COL_DEPTH, DEFAULT, 0, "the level in the tree, from 1" },
	{ COL_FRAME, DEFAULT, 0, "the frame's name" },
	{ COL_STACK, EXTRA, 0, "the frames from here to level 1" },
	{},
};

static const struct command command = {
	.name = "calltree",
	.summary = "Print the self and total weight of each frame in folded stacks, or their tree.",
	.operands = "[FILE...]",
	.most_operands = SIZE_MAX,
	.example = "v8cat -sf stack v8.log | calltree -HP --up --depth 3 --min 1",
	.options = { &option_depth, &option_down, &option_columns, &option_frame, &option_header,
		&option_stack_fields, &option_min, &option_min_parent, &option_top, &option_pretty,
		&option_up, &option_stack_weight, &option_compress },
	.row_types = { { .columns = flat_columns }, { .letter = 'F', .columns = neighbour_columns },
		{ .letter = 'D', .columns = down_columns },
		{ .letter = 'U', .columns = up_columns, .refused_options = "D" } },
};

/* A row on its way out, with room for the fields that have to be put together. */
struct printer {
	struct output *output;
	const struct profile *profile;
	bool has_stack, is_upwards;

	const struct listed *row;
	struct buffer self, total;
	struct text *stack;
	size_t stack_capacity;
};

static struct value
row_field(const void *record, enum column column)
{
	static const char *const kinds[RELATIONS] = { [RELATION_CALLER] = "caller",
		[RELATION_FRAME] = "frame",
		[RELATION_CALLEE] = "callee" };
	const struct printer *const printer = record;
	const struct listed *const row = printer->row;

	switch (column) {
	case COL_SELF:
		return value_text(buffer_text(&printer->self));
	case COL_TOTAL:
		return value_text(buffer_text(&printer->total));
	case COL_KIND:
		return value_string(kinds[row->relation]);
	case COL_DEPTH:
		return value_number(row->at->depth);
	case COL_FRAME:
		return value_text(printer->profile->names[row->frame]);
	case COL_STACK:
		return value_list(printer->stack, row->at->depth);
	default:
		return value_none();
	}
}

static void
gather_stack(struct printer *printer, const struct outline *at)
{
	printer->stack = grow(
		printer->stack, &printer->stack_capacity, at->depth, sizeof(struct text));
	for (size_t i = 0; i < at->depth; i++)
		printer->stack[i] = printer->profile->names[outline_frame(
			at, printer->is_upwards ? at->depth - i : i + 1)];
}

static void
print_row(void *argument, const struct listed *row)
{
	struct printer *const printer = argument;

	printer->row = row;
	printer->self.length = printer->total.length = 0;
	profile_print_weight(printer->profile, row->self, &printer->self);
	profile_print_weight(printer->profile, row->total, &printer->total);
	if (printer->has_stack)
		gather_stack(printer, row->at);
	output_row(printer->output, row_field, printer);
}

static void
print_rows(struct tool *tool, const struct listing *listing)
{
	struct printer printer = {
		.output = output_open(tool, 0),
		.profile = listing->profile,
		.has_stack = layout_has(&tool->layout, COL_STACK),
		.is_upwards = tool_has(tool, 'U'),
	};

	listing_each(listing, print_row, &printer);
	output_close(printer.output);
	buffer_free(&printer.self);
	buffer_free(&printer.total);
	free(printer.stack);
}

static struct listing
plan_listing(struct tool *tool, const struct profile *profile)
{
	const enum listing_view list = tool_has(tool, 'F') ? LISTING_NEIGHBOURS : LISTING_FLAT;
	const bool is_tree = tool_has(tool, 'D') || tool_has(tool, 'U');

	if (tool_has(tool, 'L') && !is_tree)
		tool_fail(tool, "--depth needs --down or --up");
	if (tool_has(tool, 'P') && tool_has(tool, 'f'))
		tool_fail(tool, "--fields does not go with --pretty");
	return (struct listing){
		.profile = profile,
		.view = is_tree ? LISTING_TREE : list,
		.cutoffs = {
			.depth = (size_t)argument_number(tool, 'L', 1, LONG_MAX, 0),
			.siblings = (size_t)argument_number(tool, 'n', 1, LONG_MAX, 0),
			.percent = argument_percent(tool, 'M'),
			.parent_percent = argument_percent(tool, 'R'),
		},
		.frame = FRAME_ANY,
	};
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const name = tool_option(tool, 'F');
	struct profile profile;
	struct listing listing = plan_listing(tool, &profile);

	profile_init(&profile, 1);
	folded_read(tool, &profile);
	if (name != nullptr && !lookup_frame(&profile, name, &listing.frame, &tool->report))
		tool_stop(tool);
	if (tool_has(tool, 'U'))
		reshape_upwards(&profile, listing.frame, listing.cutoffs.depth);
	else if (tool_has(tool, 'D') && name != nullptr)
		reshape_below(&profile, listing.frame);

	listing_make(&listing);
	if (tool_has(tool, 'P'))
		callchart_print(
			&(struct callchart){ &listing, tool_has(tool, 'H'), tool_has(tool, 'U') },
			&tool->sink);
	else
		print_rows(tool, &listing);
	listing_free(&listing);
	profile_free(&profile);
	return tool_finish(tool);
}
