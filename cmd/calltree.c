#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/arguments.h"
#include "cli/rows.h"
#include "cli/stack_input.h"
#include "profile/lookup.h"
#include "profile/reshape.h"
#include "render/callchart.h"

static const struct tool_option option_depth = { LONG_ONLY, "depth", "N",
	"print N levels of a tree", 0 };
static const struct tool_option option_down = { LONG_ONLY, "down", nullptr,
	"print the tree of callees, from the outermost frames", 0 };
static const struct tool_option option_frame = { LONG_ONLY, "frame", "NAME",
	"print a frame's callers and callees, or start a tree there", 0 };
static const struct tool_option option_min = { LONG_ONLY, "min", "PERCENT",
	"leave out rows with less of the whole", 0 };
static const struct tool_option option_min_parent = { LONG_ONLY, "min-parent", "PERCENT",
	"leave out rows with less of their parent", 0 };
static const struct tool_option option_top = { 'n', "top", "N",
	"print only the N largest under each parent", 0 };
static const struct tool_option option_pretty = { 'P', "pretty", nullptr,
	"print for people: aligned, with percentages and bars", 0 };
static const struct tool_option option_up = { LONG_ONLY, "up", nullptr,
	"print the tree of callers, from the last frames", 0 };

/* A row on its way out. */
struct printer {
	struct output *output;
	const struct profile *profile;
	bool has_stack, is_upwards;
	struct listed row;
	struct buffer *weight; /* room for the text of one */
	struct text *stack;
	size_t stack_capacity;
};

static struct value
weight_value(const struct printer *printer, uint64_t weight)
{
	printer->weight->length = 0;
	profile_print_weight(printer->profile, weight, printer->weight);
	return value_text(buffer_text(printer->weight));
}

static struct value
self(const void *record, size_t)
{
	const struct printer *const printer = record;

	return weight_value(printer, printer->row.self);
}

static struct value
total(const void *record, size_t)
{
	const struct printer *const printer = record;

	return weight_value(printer, printer->row.total);
}

static struct value
frame_name(const void *record, size_t)
{
	const struct printer *const printer = record;

	return value_text(printer->profile->names[printer->row.frame]);
}

static struct value
relation(const void *record, size_t)
{
	static const char *const names[RELATIONS] = { [RELATION_CALLER] = "caller",
		[RELATION_FRAME] = "frame",
		[RELATION_CALLEE] = "callee" };
	const struct printer *const printer = record;

	return value_string(names[printer->row.relation]);
}

static struct value
stack(const void *record, size_t)
{
	const struct printer *const printer = record;

	return value_list(printer->stack, printer->row.at->depth);
}

static const struct column_def flat_columns[] = {
	{ COL_SELF, DEFAULT, "the weight of the stacks that end in the frame", COMPUTED(self) },
	{ COL_TOTAL, DEFAULT, "that of the stacks that hold it, each counted once",
		COMPUTED(total) },
	{ COL_FRAME, DEFAULT, "its name", COMPUTED(frame_name) },
	{},
};

static const struct column_def neighbour_columns[] = {
	{ COL_SELF, DEFAULT, "the weight of the stacks that end in the call", COMPUTED(self) },
	{ COL_TOTAL, DEFAULT, "that of the stacks that hold it, each counted once",
		COMPUTED(total) },
	{ COL_KIND, DEFAULT, "caller, frame or callee", COMPUTED(relation) },
	{ COL_FRAME, DEFAULT, "its name", COMPUTED(frame_name) },
	{},
};

static const struct column_def down_columns[] = {
	{ COL_SELF, DEFAULT, "the weight of the stacks that end here", COMPUTED(self) },
	{ COL_TOTAL, DEFAULT, "the same with all callees", COMPUTED(total) },
	{ COL_DEPTH, DEFAULT, "the level in the tree, from 1", VIA(printer, row.at, depth) },
	{ COL_FRAME, DEFAULT, "the frame's name", COMPUTED(frame_name) },
	{ COL_STACK, EXTRA, "the frames from level 1 to here", COMPUTED(stack) },
	{},
};

static const struct column_def up_columns[] = {
	{ COL_TOTAL, DEFAULT, "the weight that level 1 has when it is called this way",
		COMPUTED(total) },
	{ COL_DEPTH, DEFAULT, "the level in the tree, from 1", VIA(printer, row.at, depth) },
	{ COL_FRAME, DEFAULT, "the frame's name", COMPUTED(frame_name) },
	{ COL_STACK, EXTRA, "the frames from here to level 1", COMPUTED(stack) },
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
	.row_types = { { .columns = flat_columns },
		{ .option = &option_frame, .columns = neighbour_columns },
		{ .option = &option_down, .columns = down_columns },
		{ .option = &option_up, .columns = up_columns, .conflicts = { &option_down } } },
};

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

	printer->row = *row;
	if (printer->has_stack)
		gather_stack(printer, row->at);
	output_row(printer->output, printer);
}

static void
print_rows(struct tool *tool, const struct listing *listing)
{
	AUTO_BUFFER struct buffer weight = {};
	struct printer printer = {
		.weight = &weight,
		.output = tool_output(tool, 0),
		.profile = listing->profile,
		.has_stack = layout_has(&tool->layout, COL_STACK),
		.is_upwards = tool_has(tool, &option_up),
	};

	listing_each(listing, print_row, &printer);
	output_close(printer.output);

	free(printer.stack);
}

static struct listing
plan_listing(struct tool *tool, const struct profile *profile)
{
	const enum listing_view list = tool_has(tool, &option_frame) ? LISTING_NEIGHBOURS :
								       LISTING_FLAT;
	const bool is_tree = tool_has(tool, &option_down) || tool_has(tool, &option_up);

	if (tool_has(tool, &option_depth) && !is_tree)
		tool_fail(tool, "--depth needs --down or --up");
	if (tool_has(tool, &option_pretty) && tool_has(tool, &option_columns))
		tool_fail(tool, "--fields does not go with --pretty");
	return (struct listing){
		.profile = profile,
		.view = is_tree ? LISTING_TREE : list,
		.cutoffs = {
			.depth = (size_t)argument_number(tool, &option_depth, 1, LONG_MAX, 0),
			.siblings = (size_t)argument_number(tool, &option_top, 1, LONG_MAX, 0),
			.percent = argument_percent(tool, &option_min),
			.parent_percent = argument_percent(tool, &option_min_parent),
		},
		.frame = FRAME_ANY,
	};
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const name = tool_option(tool, &option_frame);
	struct profile profile = {};
	struct listing listing = plan_listing(tool, &profile);

	profile_init(&profile, 1);
	tool_read_stacks(tool, &profile);
	if (name != nullptr && !lookup_frame(&profile, name, &listing.frame, &tool->report))
		tool_stop(tool);
	if (tool_has(tool, &option_up))
		reshape_upwards(&profile, listing.frame, listing.cutoffs.depth);
	else if (tool_has(tool, &option_down) && name != nullptr)
		reshape_below(&profile, listing.frame);

	listing_make(&listing);
	if (tool_has(tool, &option_pretty))
		callchart_print(&(struct callchart){ &listing, tool_has(tool, &option_header),
					tool_has(tool, &option_up) },
			&tool->sink);
	else
		print_rows(tool, &listing);
	listing_free(&listing);
	profile_free(&profile);
	return tool_finish(tool);
}
