#include "profile/folded.h"

#include "profile/folded_fields.h"
#include "profile/tracer.h"
#include "rows/arguments.h"

enum { ROWS_AT_ONCE = 64 };

const struct tool_option option_stack_fields = { 'k', "key", "FIELDS",
	"fields that make up the stack, the outermost first", OPTION_LIST };
const struct tool_option option_stack_weight = { 'w', "weight", "FIELD",
	"field to add up; count is 1 a row if there is none", 0 };

/* One input. */
struct folding {
	struct tool *tool;
	struct profile *profile;
	size_t side;
	struct reader *reader;
	struct folded_fields fields;
	struct tracer tracers[2]; /* without escapes, and with them */
	uint64_t rows, good_rows, rows_with_two_numbers;
};

static bool
ends_in_number(struct text stack)
{
	size_t start = stack.length;

	while (start > 0 && stack.bytes[start - 1] >= '0' && stack.bytes[start - 1] <= '9')
		start--;
	return start > 0 && start < stack.length && stack.bytes[start - 1] == ' ';
}

static void
add_row(struct folding *folding, const struct row *row)
{
	struct folded_row taken;
	struct amount amount = { 0 };

	folding->rows++;
	if (!folded_fields_take(&folding->fields, folding->reader, row, &taken))
		return;
	if (!amount_parse(taken.weight, &amount) &&
		!(taken.has_escapes && text_is(taken.weight, "-"))) {
		reader_complain(folding->reader, row, taken.weight_index,
			taken.has_escapes ? "a weight" : "a stack and a weight");
		return;
	}
	folding->good_rows++;
	folding->rows_with_two_numbers += !taken.has_escapes && ends_in_number(taken.stack);
	if (amount.digits == 0)
		return;
	/* Some tools end every frame with a semicolon. */
	taken.stack.length -= text_ends(taken.stack, ";");

	const uint32_t call = tracer_follow(&folding->tracers[taken.has_escapes], taken.stack);

	if (!profile_add(folding->profile, call, folding->side, amount))
		tool_fail(folding->tool, "%s: the weights add up to more than 19 digits",
			reader_name(folding->reader));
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
	tracer_init(&folding->tracers[false], profile, false);
	tracer_init(&folding->tracers[true], profile, true);
	while ((count = reader_read(folding->reader, rows, ROWS_AT_ONCE)) > 0)
		for (size_t i = 0; i < count; i++)
			add_row(folding, &rows[i]);
	tracer_free(&folding->tracers[false]);
	tracer_free(&folding->tracers[true]);
	folded_fields_free(&folding->fields);
}

static void
read_input(struct tool *tool, struct profile *profile, const char *path, size_t side)
{
	struct reader *const reader = tool_require(tool, reader_open(path, NULL, &tool->report));
	struct folding folding = {
		.tool = tool, .profile = profile, .side = side, .reader = reader
	};
	struct row first;

	if (reader_peek(reader, &first))
		add_rows(&folding, &first);
	if (folding.good_rows > 1 && folding.rows_with_two_numbers == folding.good_rows)
		report_add(&tool->report, STATUS_OK,
			"%s: every line ends in two numbers, and the first was taken for part of a name; to compare profiles, give both to flame -d",
			reader_name(reader));

	const bool has_no_stacks = folding.rows > 0 && folding.good_rows == 0;

	reader_close(reader,
		has_no_stacks ?
			"skipped, so it holds no folded stacks; v8cat -sf stack and qt-stack -sf stack,cycles print them" :
			"skipped");
	if (has_no_stacks)
		tool->report.status = STATUS_FAILED;
	if (tool->report.status == STATUS_FAILED)
		tool_stop(tool);
}

void
folded_read(struct tool *tool, struct profile *profile)
{
	const bool is_diff = profile->tree.sides == 2;

	arguments_require_inputs(tool, is_diff);
	for (size_t i = 0; i < tool->operand_count; i++)
		read_input(tool, profile, tool->operands[i], is_diff ? i : 0);
	call_tree_finish(&profile->tree);
}
