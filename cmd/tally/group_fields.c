#include "group_fields.h"

#include <stdlib.h>

#include "base/memory.h"

static struct key_field
choose_key(struct tool *tool, struct text text)
{
	const char *const slash = memrchr(text.bytes, '/', text.length);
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
	return (struct key_field){ field_choose(tool, text), multiple };
}

static void
add_choice_name(const struct grouping *grouping, const struct field_choice *choice,
	size_t field_count, struct buffer *names)
{
	const size_t index = field_index(choice, field_count);
	const bool is_lost = choice->number < 0 && index >= field_count;

	if (names->length > 0)
		buffer_add_byte(names, '\t');
	/* A field that is both key and weight must not give the header one name twice. */
	if (names == &grouping->key_names && choice->number != 0 &&
		grouping_is_weight(grouping, index, field_count))
		buffer_printf(names, "%s_", column_name(COL_KEY));
	if (choice->name.length > 0)
		buffer_add(names, choice->name);
	else
		header_add_name(&grouping->header, is_lost ? 0 : index, names);
}

bool
grouping_is_weight(const struct grouping *grouping, size_t index, size_t field_count)
{
	for (size_t i = 0; i < grouping->weight_count; i++)
		if (grouping->weights[i].number != 0 &&
			field_index(&grouping->weights[i], field_count) == index)
			return true;
	return false;
}

static void
name_columns(struct grouping *grouping, size_t field_count)
{
	grouping->key_names.length = grouping->weight_names.length = 0;
	for (size_t i = 0; i < grouping->key_count; i++)
		add_choice_name(
			grouping, &grouping->keys[i].choice, field_count, &grouping->key_names);
	for (size_t i = 0; grouping->key_count == 0 && i < field_count; i++) {
		const struct field_choice choice = { .number = (int64_t)i + 1 };

		if (!grouping_is_weight(grouping, i, field_count))
			add_choice_name(grouping, &choice, field_count, &grouping->key_names);
	}
	if (grouping->key_names.length == 0)
		buffer_add(&grouping->key_names, text_of(column_name(COL_KEY)));
	for (size_t i = 0; i < grouping->weight_count; i++)
		add_choice_name(
			grouping, &grouping->weights[i], field_count, &grouping->weight_names);
}

void
grouping_init(struct grouping *grouping, struct tool *tool, const char *keys, const char *weights,
	size_t sides)
{
	struct text rest = text_of(weights != nullptr ? weights : column_name(COL_COUNT));
	struct text item;

	*grouping = (struct grouping){ .tool = tool };
	while (text_split(&rest, ',', &item)) {
		if (grouping->weight_count == GROUPING_WEIGHTS_LIMIT)
			tool_fail(tool, "-w: more than %zu weights", GROUPING_WEIGHTS_LIMIT);
		grouping->weights[grouping->weight_count++] = field_choose(tool, item);
	}
	if (keys != nullptr) {
		rest = text_of(keys);
		grouping->keys = allocate(rest.length, sizeof(*grouping->keys));
		while (text_split(&rest, ',', &item))
			grouping->keys[grouping->key_count++] = choose_key(tool, item);
	}
	grouping->has_default_weight = weights == nullptr;
	table_init(&grouping->table, sides * grouping->weight_count * sizeof(struct sum));
	name_columns(grouping, 0);
}

void
grouping_free(struct grouping *grouping)
{
	table_free(&grouping->table);
	buffer_free(&grouping->key_names);
	buffer_free(&grouping->weight_names);
	header_free(&grouping->header);
	free(grouping->keys);
}

static bool
is_header(const struct grouping *grouping, const struct row *row)
{
	for (size_t i = 0; i < grouping->key_count; i++)
		if (header_has_choice(row, &grouping->keys[i].choice))
			return true;
	for (size_t i = 0; !grouping->has_default_weight && i < grouping->weight_count; i++)
		if (header_has_choice(row, &grouping->weights[i]))
			return true;
	/* Our own output ends in count, whatever its keys are called. */
	if (grouping->has_default_weight && row->field_count > 1 &&
		text_is(row_field(row, row->field_count - 1), column_name(COL_COUNT)))
		return true;
	return header_is_vocabulary(row);
}

/* Without -k the keys are taken as they stand, so every input must have them in one order. */
static void
check_same_keys(struct grouping *grouping, const struct reader *reader)
{
	struct buffer earlier = grouping->key_names;

	grouping->key_names = (struct buffer){};
	name_columns(grouping, grouping->header.count);
	if (!text_equal_in_any_case(buffer_text(&earlier), buffer_text(&grouping->key_names)))
		tool_fail(grouping->tool,
			"%s: has other columns than the file before it; name the keys with -k",
			reader_name(reader));
	buffer_free(&earlier);
}

bool
grouping_read_header(struct grouping *grouping, struct reader *reader)
{
	const struct header *const header = &grouping->header;
	struct row first;

	if (!reader_peek(reader, &first))
		return false;

	const bool had_header = header->count > 0;
	const bool has_header = is_header(grouping, &first);

	/* An input without a header may continue the one before, as after split(1). */
	if (has_header)
		header_take(&grouping->header, reader, &first);
	else if (first.field_count != header->count)
		header_free(&grouping->header);

	for (size_t i = 0; i < grouping->key_count; i++)
		header_resolve(header, &grouping->keys[i].choice, grouping->tool, reader, &first);
	for (size_t i = 0; i < grouping->weight_count; i++) {
		struct field_choice *const weight = &grouping->weights[i];

		/* If no column is called count, the number 0 stands for 1 a row. */
		if (text_is(weight->name, column_name(COL_COUNT)))
			weight->number = header_find(header, weight->name);
		else
			header_resolve(header, weight, grouping->tool, reader, &first);
	}
	if (!grouping->is_named)
		name_columns(grouping, first.field_count);
	else if (has_header && had_header && grouping->key_count == 0)
		check_same_keys(grouping, reader);
	grouping->is_named = true;
	return true;
}
