#include "profile/folded.h"

#include <ctype.h>

#include "magic/magic.h"
#include "magic/stack_text.h"
#include "profile/folded_fields.h"
#include "profile/stack_parser.h"
#include "tsv/read/saved_table.h"

constexpr int ROWS_AT_ONCE = 64;

/* One input. */
struct folding {
	struct report *report;
	const struct folded_options *options;
	struct profile *profile;
	size_t side; /* 0, 1 or BOTH_SIDES */
	struct reader *reader;
	struct folded_fields fields;
	struct stack_parser stack_parsers[2]; /* without escapes, and with them */
	uint64_t rows, good_rows, rows_with_two_numbers;
	bool has_failed;
};

/* Report why the input is of no use. */
[[gnu::format(printf, 2, 3)]] static void
fail(struct folding *folding, const char *format, ...)
{
	AUTO_BUFFER struct buffer reason = {};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&reason, format, arguments);
	va_end(arguments);
	if (!folding->has_failed)
		report_add(folding->report, STATUS_FAILED, "%s: %.*s", reader_name(folding->reader),
			TEXT_FORMAT(reason));
	folding->has_failed = true;
}

static void
add_stack(
	struct folding *folding, const struct folded_row *taken, size_t side, struct decimal amount)
{
	struct text stack = taken->stack;

	if (amount.digits == 0)
		return;
	/* Some tools end every frame with a semicolon. */
	stack.length -= text_ends(stack, ";");

	const uint32_t call = stack_parser_read(&folding->stack_parsers[taken->has_escapes], stack);

	if (taken->library.length > 0)
		profile_set_library(folding->profile,
			stack_top(&folding->profile->tree.stacks, call), taken->library);
	if (!profile_add(folding->profile, call, side, amount))
		fail(folding, "the weights add up to more than 19 digits");
}

/* Take the first weight of a line of difffolded.pl off its stack. */
static bool
take_first_weight(const struct folded_row *taken, struct folded_row *rest, struct decimal *amount)
{
	const struct text stack = taken->stack;

	if (taken->has_escapes || stack.length == 0 ||
		!isdigit((unsigned char)stack.bytes[stack.length - 1]))
		return false;
	*rest = folded_split_words(stack);
	return profile_parse_weight(rest->weight, amount);
}

/* A private method of JavaScript starts with # too, but has no space after it, and has a weight. */
static bool
is_comment(const struct folded_fields *fields, const struct row *row)
{
	const struct text line = row_text(row);
	struct decimal weight;

	if (likely(line.bytes[0] != '#') || (fields->key_count > 0 && row->field_count > 1))
		return false;
	return text_starts(line, "# ") ||
		(row->field_count == 1 && fields->key_count == 0 &&
			!profile_parse_weight(folded_split_words(line).weight, &weight));
}

static void
add_row(struct folding *folding, const struct row *row)
{
	struct folded_row taken;
	struct folded_row rest;
	struct decimal amount = {};
	struct decimal before;

	if (is_comment(&folding->fields, row))
		return;
	folding->rows++;
	if (!folded_fields_take(&folding->fields, row, &taken))
		return;
	if (!profile_parse_weight(taken.weight, &amount) &&
		!(taken.has_escapes && text_is(taken.weight, "-"))) {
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
		fail(folding, "its weights are %.*s, but an earlier file's are %.*s",
			TEXT_FORMAT(name), TEXT_FORMAT(profile->unit));
}

static void
add_rows(struct folding *folding)
{
	struct row rows[ROWS_AT_ONCE];
	size_t count;

	take_unit(folding, folded_fields_unit(&folding->fields));
	stack_parser_init(&folding->stack_parsers[false], folding->profile, false);
	stack_parser_init(&folding->stack_parsers[true], folding->profile, true);
	while (!folding->has_failed &&
		(count = reader_read(folding->reader, rows, ROWS_AT_ONCE)) > 0)
		for (size_t i = 0; i < count; i++)
			add_row(folding, &rows[i]);
	stack_parser_free(&folding->stack_parsers[false]);
	stack_parser_free(&folding->stack_parsers[true]);
}

/* Some lines of other files end in a number, and would pass for stacks. */
static bool
is_other_text(struct folding *folding)
{
	const struct input_table *const table = &folding->fields.table;
	const struct text first = row_text(table->top);
	const struct text last = row_text(&table->top[table->top_count - 1]);
	const struct text top = { first.bytes, (size_t)(last.bytes - first.bytes) + last.length };
	const char *const advice = magic_stack_text(top) != STACK_TEXT_OTHER ?
		"is the text of perf script, bpftrace or dtrace; pipe it through stackcat" :
		magic_advice(top, FILE_ROWS, nullptr);

	if (advice != nullptr)
		fail(folding, "%s", advice);
	return advice != nullptr || !saved_table_check(table);
}

static void
close_input(struct folding *folding)
{
	const bool has_no_stacks = folding->rows > 0 && folding->good_rows == 0;
	const char *consequence = "skipped";

	if (folding->rows_with_two_numbers > folding->good_rows / 2 &&
		folding->options->weight == nullptr)
		fail(folding,
			"most lines end in two numbers; if both are weights, give this file alone to flame -d; if the first is part of a name, give -w -1");
	if (has_no_stacks && folding->side == BOTH_SIDES)
		consequence =
			"skipped; -d compares two files, or the two weights of each line in one";
	else if (has_no_stacks)
		consequence =
			"skipped, so it holds no folded stacks; v8cat -sf stack, qt-stack -sf stack,cycles and stackcat print them";
	reader_close(folding->reader, folding->has_failed ? nullptr : consequence);
	if (has_no_stacks)
		folding->report->status = STATUS_FAILED;
}

bool
folded_read(struct profile *profile, size_t side, const struct cursor *cursor,
	const struct folded_options *options, struct report *report)
{
	struct reader *const reader = reader_adopt(cursor, nullptr, report);
	struct folding folding = { .report = report,
		.options = options,
		.profile = profile,
		.side = side,
		.reader = reader,
		.fields.table = { .reader = reader, .report = report } };

	while (!folding.has_failed && input_table_begin(&folding.fields.table)) {
		if (is_comment(&folding.fields, &folding.fields.table.first))
			reader_skip(reader);
		else if (!is_other_text(&folding) && folded_fields_choose(&folding.fields, options))
			add_rows(&folding);
		else
			folding.has_failed = true;
	}
	folded_fields_free(&folding.fields);
	close_input(&folding);
	return report->status != STATUS_FAILED;
}
