#include "group_fields.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tsv/read/saved_table.h"

static struct key_field
choose_key(struct tool *tool, struct text text)
{
	const char *const slash = memrchr(text.bytes, '/', text.length);
	struct field_choice choice;
	uint64_t multiple = 0;

	if (slash != nullptr) {
		const struct text number = text_after(text, (size_t)(slash + 1 - text.bytes));
		const bool is_number = has_hex_prefix(number) ? parse_address(number, &multiple) :
								parse_decimal(number, &multiple);

		if (is_number && multiple == 0)
			tool_fail(tool, "-k %.*s: cannot round to a multiple of 0",
				TEXT_FORMAT(text));
		/* Otherwise the slash is a part of the name, as in "bytes/s". */
		if (is_number)
			text.length = (size_t)(slash - text.bytes);
	}
	if (!field_choose(&choice, text, &tool->report))
		tool_stop(tool);
	return (struct key_field){ choice, multiple };
}

static void
add_choice_name(const struct group_by *group_by, const struct field_choice *choice,
	size_t field_count, struct buffer *names)
{
	const size_t index = field_index(choice, field_count);
	const bool is_lost = choice->number < 0 && index >= field_count;

	if (names->length > 0)
		buffer_add_byte(names, '\t');
	/* A field that is both key and weight must not give the header one name twice. */
	if (names == &group_by->key_names && choice->number != 0 &&
		group_by_is_weight(group_by, index, field_count))
		buffer_printf(names, "%s_", column_name(COL_KEY));
	if (choice->name.length > 0)
		buffer_add(names, choice->name);
	else
		header_add_name(&group_by->input.header, is_lost ? 0 : index, names);
}

bool
group_by_is_weight(const struct group_by *group_by, size_t index, size_t field_count)
{
	for (size_t i = 0; i < group_by->weight_count; i++)
		if (group_by->weights[i].number != 0 &&
			field_index(&group_by->weights[i], field_count) == index)
			return true;
	return false;
}

static void
name_columns(struct group_by *group_by, size_t field_count)
{
	group_by->key_names.length = group_by->weight_names.length = 0;
	for (size_t i = 0; i < group_by->key_count; i++)
		add_choice_name(
			group_by, &group_by->keys[i].choice, field_count, &group_by->key_names);
	for (size_t i = 0; group_by->key_count == 0 && i < field_count; i++) {
		const struct field_choice choice = { .number = (int64_t)i + 1 };

		if (!group_by_is_weight(group_by, i, field_count))
			add_choice_name(group_by, &choice, field_count, &group_by->key_names);
	}
	if (group_by->key_names.length == 0)
		buffer_add(&group_by->key_names, text_of(column_name(COL_KEY)));
	for (size_t i = 0; i < group_by->weight_count; i++)
		add_choice_name(
			group_by, &group_by->weights[i], field_count, &group_by->weight_names);
}

void
group_by_init(struct group_by *group_by, struct tool *tool, const char *keys, const char *weights,
	size_t sides)
{
	struct text item;

	*group_by =
		(struct group_by){ .sides = sides, .tool = tool, .input.report = &tool->report };
	group_by->weight_count = fields_choose(group_by->weights, GROUP_BY_WEIGHTS_LIMIT, "-w",
		weights != nullptr ? weights : column_name(COL_COUNT), &tool->report);
	if (group_by->weight_count == 0)
		tool_stop(tool);
	if (keys != nullptr) {
		struct text rest = text_of(keys);

		group_by->keys = allocate(rest.length, sizeof(*group_by->keys));
		while (text_split(&rest, ',', &item))
			group_by->keys[group_by->key_count++] = choose_key(tool, item);
	}
	group_by->has_default_weight = weights == nullptr;
	group_by->input.needs_numbers = weights != nullptr &&
		strcmp(weights, column_name(COL_COUNT)) != 0;
	table_init(&group_by->table, sides * group_by->weight_count * sizeof(int128));
	name_columns(group_by, 0);
}

void
group_by_free(struct group_by *group_by)
{
	table_free(&group_by->table);
	buffer_free(&group_by->key_names);
	buffer_free(&group_by->weight_names);
	input_table_free(&group_by->input);
	free(group_by->keys);
}

/* Our own output has count, whatever its keys are called. Above another word, it is data too. */
static bool
has_count(const struct input_table *input)
{
	const struct row *const row = &input->first;
	const struct row *const below = &input->top[input->top_count > 1];

	for (size_t i = 0; row_width(row) > 1 && i < row->field_count; i++) {
		const struct text value = i < below->field_count ? text_trim(row_field(below, i)) :
								   text_of("");

		if (column_named(text_trim(row_field(row, i))) == COL_COUNT &&
			(value.length == 0 || !isalpha((unsigned char)value.bytes[0]) ||
				(i + 1 == row->field_count &&
					text_equal(row_text(row), row_text(below)))))
			return true;
	}
	return false;
}

static bool
is_header(const void *argument, const struct row *row)
{
	const struct group_by *const group_by = argument;

	for (size_t i = 0; i < group_by->key_count; i++)
		if (header_has_choice(row, &group_by->keys[i].choice))
			return true;
	return group_by->has_default_weight && has_count(&group_by->input);
}

/* Without -k the keys are taken as they stand, so every input must have them in one order. */
static void
check_same_keys(struct group_by *group_by)
{
	struct buffer earlier = group_by->key_names;

	group_by->key_names = (struct buffer){};
	name_columns(group_by, group_by->input.header.count);
	if (!text_equal_in_any_case(buffer_text(&earlier), buffer_text(&group_by->key_names)))
		tool_fail(group_by->tool,
			"%s: line %" PRIu64
			": has other columns than the %s before it; name the keys with -k",
			reader_name(group_by->input.reader), group_by->input.first.line,
			group_by->input.earlier.count > 0 ? "header" : "file");
	buffer_free(&earlier);
}

static bool
is_inclusive(const struct header *header, const struct field_choice *weight)
{
	const size_t index = field_index(weight, header->count);

	return index < header->count && column_is_inclusive(column_named(header->names[index]));
}

bool
group_by_read_header(struct group_by *group_by)
{
	struct input_table *const input = &group_by->input;

	if (!input_table_begin(input))
		return false;
	if (!saved_table_check(input))
		tool_stop(group_by->tool);

	const bool had_header = input->header.count > 0;
	const bool has_header = input_table_take_header(input, group_by->weights,
		group_by->has_default_weight ? 0 : group_by->weight_count, is_header, group_by);

	for (size_t i = 0; i < group_by->key_count; i++)
		if (!input_table_resolve(input, &group_by->keys[i].choice))
			tool_stop(group_by->tool);
	for (size_t i = 0; i < group_by->weight_count; i++)
		if (!input_table_resolve_weight(input, &group_by->weights[i]))
			tool_stop(group_by->tool);
	if (!group_by->is_named)
		name_columns(group_by, input->first.field_count);
	else if (has_header && had_header && group_by->key_count == 0)
		check_same_keys(group_by);
	group_by->is_named = true;
	group_by->is_inclusive |= has_header && header_is_vocabulary(&input->first) &&
		is_inclusive(&input->header, &group_by->weights[0]);
	return true;
}
