#include "cli/stack_input.h"

#include "cli/arguments.h"
#include "profile/folded.h"

const struct tool_option option_stack_fields = { 'k', "key", "FIELDS",
	"fields that make up the stack, the outermost first", OPTION_LIST };
const struct tool_option option_stack_weight = { 'w', "weight", "FIELD",
	"field to add up; count is 1 a row if there is none", 0 };

void
tool_read_stacks(struct tool *tool, struct profile *profile)
{
	const struct folded_options options = { tool_option(tool, &option_stack_fields),
		tool_option(tool, &option_stack_weight) };
	const bool is_diff = profile->tree.sides == 2;
	const bool has_both_sides = is_diff && tool->operand_count <= 1;

	arguments_require_inputs(tool, is_diff && !has_both_sides);
	for (size_t i = 0; i < tool->operand_count; i++) {
		const size_t side = is_diff ? i : 0;
		struct cursor cursor;

		if (!cursor_open(&cursor, tool->operands[i], &tool->report) ||
			!folded_read(profile, has_both_sides ? BOTH_SIDES : side, &cursor, &options,
				&tool->report))
			tool_stop(tool);
	}
	call_tree_finish(&profile->tree);
}
