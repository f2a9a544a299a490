#include "profile/folded.h"

#include <ctype.h>

#include "cli/arguments.h"
#include "magic/magic.h"
#include "profile/folded_fields.h"
#include "profile/stack_parser.h"

constexpr int ROWS_AT_ONCE = 64;
constexpr int BOTH_SIDES = 2;

const struct tool_option option_stack_fields = { 'k', "key", "FIELDS",
	"fields that make up the stack, the outermost first", OPTION_LIST };
const struct tool_option option_stack_weight = { 'w', "weight", "FIELD",
	"field to add up; count is 1 a row if there is none", 0 };

/* One input. */
struct folding {
	struct tool *tool;
	struct profile *profile;
	size_t side; /* 0, 1 or BOTH_SIDES */
	struct reader *reader;
	struct folded_fields fields;
	struct stack_parser stack_parsers[2]; /* without escapes, and with them */
	uint64_t rows, good_rows, rows_with_two_numbers;
};

static void
add_stack(
	struct folding *folding, const struct folded_row *taken, size_t side, struct amount amount)
{
	struct text stack = taken->stack;

	if (amount.digits == 0)
		return;
	/* Some tools end every frame with a semicolon. */
	stack.length -= text_ends(stack, ";");

	const uint32_t call = stack_parser_read(&folding->stack_parsers[taken->has_escapes], stack);

	if (!profile_add(folding->profile, call, side, amount))
		tool_fail(folding->tool, "%s: the weights add up to more than 19 digits",
			reader_name(folding->reader));
}

/* Take the first weight of a line of difffolded.pl off its stack. */
static bool
take_first_weight(const struct folded_row *taken, struct folded_row *rest, struct amount *amount)
{
	const struct text stack = taken->stack;

	if (taken->has_escapes || stack.length == 0 ||
		!isdigit((unsigned char)stack.bytes[stack.length - 1]))
		return false;
	*rest = folded_split_words(stack);
	return amount_parse(rest->weight, amount);
}

/* Some lines of other files end in a number too, and would pass for stacks. */
static void
refuse_other_kind(const struct folding *folding, const struct row *bad)
{
	const char *const advice = folding->good_rows > 0 ?
		nullptr :
		magic_advice(row_text(bad), KIND_ROWS, nullptr);

	if (advice != nullptr)
		tool_fail(folding->tool, "%s: %s", reader_name(folding->reader), advice);
}

static void
add_row(struct folding *folding, const struct row *row)
{
	struct folded_row taken;
	struct folded_row rest;
	struct amount amount = {};
	struct amount before;

	folding->rows++;
	if (!folded_fields_take(&folding->fields, folding->reader, row, &taken))
		return;
	if (!amount_parse(taken.weight, &amount) &&
		!(taken.has_escapes && text_is(taken.weight, "-"))) {
		refuse_other_kind(folding, row);
		reader_complain(folding->reader, row, taken.weight_index,
			taken.has_escapes ? "a weight" : "a stack and a weight");
		return;
	}
	if (folding->side != BOTH_SIDES) {
		folding->rows_with_two_numbers += take_first_weight(&taken, &rest, &before);
		add_stack(folding, &taken, folding->side, amount);
	} else if (take_first_weight(&taken, &rest, &before)) {
		add_stack(folding, &rest, 0, before);
		add_stack(folding, &rest, 1, amount);
	} else {
		reader_complain(folding->reader, row, 0, "a stack and two weights after spaces");
		return;
	}
	folding->good_rows++;
}

static void
take_unit(struct folding *folding, struct text name)
{
	struct profile *const profile = folding->profile;

	if (name.length == 0)
		return;
	if (profile->unit.length == 0)
		profile->unit = arena_copy(&profile->arena, name);
	else if (!text_equal_in_any_case(profile->unit, name))
		tool_fail(folding->tool, "%s: its weights are %.*s, but an earlier file's are %.*s",
			reader_name(folding->reader), TEXT_FORMAT(name),
			TEXT_FORMAT(profile->unit));
}

static void
add_rows(struct folding *folding, const struct row *first)
{
	struct profile *const profile = folding->profile;
	struct row rows[ROWS_AT_ONCE];
	size_t count;

	folded_fields_choose(&folding->fields, folding->tool, folding->reader, first);
	take_unit(folding, folded_fields_unit(&folding->fields));
	stack_parser_init(&folding->stack_parsers[false], profile, false);
	stack_parser_init(&folding->stack_parsers[true], profile, true);
	while ((count = reader_read(folding->reader, rows, ROWS_AT_ONCE)) > 0)
		for (size_t i = 0; i < count; i++)
			add_row(folding, &rows[i]);
	stack_parser_free(&folding->stack_parsers[false]);
	stack_parser_free(&folding->stack_parsers[true]);
	folded_fields_free(&folding->fields);
}

/* Ends the program if the input as a whole was of no use. */
static void
close_input(const struct folding *folding)
{
	struct tool *const tool = folding->tool;
	const bool has_no_stacks = folding->rows > 0 && folding->good_rows == 0;
	const char *consequence = "skipped";

	if (folding->rows_with_two_numbers > folding->good_rows / 2 &&
		!tool_has(tool, option_stack_weight.letter))
		tool_fail(tool,
			"%s: most lines end in two numbers; if both are weights, give this file alone to flame -d; if the first is part of a name, give -w -1",
			reader_name(folding->reader));
	if (has_no_stacks && folding->side == BOTH_SIDES)
		consequence =
			"skipped; -d compares two files, or the two weights of each line in one";
	else if (has_no_stacks)
		consequence =
			"skipped, so it holds no folded stacks; v8cat -sf stack and qt-stack -sf stack,cycles print them";
	reader_close(folding->reader, consequence);
	if (has_no_stacks)
		tool->report.status = STATUS_FAILED;
	if (tool->report.status == STATUS_FAILED)
		tool_stop(tool);
}

static void
read_input(struct tool *tool, struct profile *profile, const char *path, size_t side)
{
	struct reader *const reader = tool_require(tool, reader_open(path, nullptr, &tool->report));
	struct folding folding = {
		.tool = tool, .profile = profile, .side = side, .reader = reader
	};
	struct row first;

	if (reader_peek(reader, &first))
		add_rows(&folding, &first);
	close_input(&folding);
}

void
folded_read(struct tool *tool, struct profile *profile)
{
	const bool is_diff = profile->tree.sides == 2;
	const bool has_both_sides = is_diff && tool->operand_count <= 1;

	arguments_require_inputs(tool, is_diff && !has_both_sides);
	if (has_both_sides)
		read_input(tool, profile, tool->operands[0], BOTH_SIDES);
	else
		for (size_t i = 0; i < tool->operand_count; i++)
			read_input(tool, profile, tool->operands[i], is_diff ? i : 0);
	call_tree_finish(&profile->tree);
}
