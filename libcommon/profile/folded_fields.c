#include "profile/folded_fields.h"

#include <ctype.h>

#include "profile/folded.h"

static bool
is_stack_column(enum column column)
{
	return column == COL_STACK || column == COL_OWNERS;
}

static struct field_choice
first_column_that(const struct header *header, bool (*fits)(enum column))
{
	for (size_t i = 0; i < header->count; i++)
		if (fits(column_named(header->names[i])))
			return (struct field_choice){ .number = (int64_t)i + 1 };
	return (struct field_choice){};
}

static void
parse_options(struct folded_fields *fields, struct tool *tool)
{
	const char *const keys = tool_option(tool, option_stack_fields.letter);
	const char *const weight = tool_option(tool, option_stack_weight.letter);
	struct text rest = keys != nullptr ? text_of(keys) : (struct text){};
	struct text item;

	while (text_split(&rest, ',', &item)) {
		if (fields->key_count == STACK_FIELDS_LIMIT)
			tool_fail(tool, "-k: more than %zu fields", STACK_FIELDS_LIMIT);
		fields->keys[fields->key_count++] = field_choose(tool, item);
	}
	if (weight != nullptr)
		fields->weight = field_choose(tool, text_of(weight));
}

static bool
is_word(struct text field)
{
	field = text_trim(field);
	return field.length > 0 && isalpha((unsigned char)field.bytes[0]) && !text_has(field, ';');
}

static bool
is_header(const struct folded_fields *fields, const struct row *row)
{
	bool has_stack_name = false;
	size_t words = 0;

	for (size_t i = 0; i < fields->key_count; i++)
		if (header_has_choice(row, &fields->keys[i]))
			return true;
	for (size_t i = 0; i < row->field_count; i++) {
		has_stack_name |= is_stack_column(column_named(row_field(row, i)));
		words += is_word(row_field(row, i));
	}
	if (row->field_count == 2 && fields->key_count == 0 && !text_has(row_field(row, 0), ';') &&
		is_word(row_field(row, 1)))
		return true;
	return (has_stack_name && (words > 1 || row->field_count == 1)) ||
		(row->field_count > 1 && header_has_choice(row, &fields->weight)) ||
		header_is_vocabulary(row);
}

static struct text
name_of(const struct folded_fields *fields, const struct field_choice *choice)
{
	const size_t index = field_index(choice, fields->header.count);

	return index < fields->header.count ? fields->header.names[index] : text_of("");
}

static void
choose_keys(struct folded_fields *fields, struct tool *tool, const struct reader *reader,
	const struct row *first)
{
	for (size_t i = 0; i < fields->key_count; i++) {
		header_resolve(&fields->header, &fields->keys[i], tool, reader, first);

		const enum column column = column_named(name_of(fields, &fields->keys[i]));

		fields->is_name[i] = column != COL_NONE && column != COL_KEY &&
			!is_stack_column(column);
	}
	if (fields->key_count > 0)
		return;
	fields->keys[fields->key_count++] = first_column_that(&fields->header, is_stack_column);
	if (fields->keys[0].number != 0)
		return;
	if (first->field_count > 2)
		tool_fail(tool, "%s: none of the %u fields is called stack; %s",
			reader_name(reader), first->field_count,
			fields->header.count > 0 ? "choose one with -k" :
						   "give -H to the first tool, or -k and -w");
	fields->keys[0].number = 1;
}

/* Returns false if it would be a guess. */
static bool
choose_usual_weight(struct folded_fields *fields, const struct row *first)
{
	const bool is_pair = first->field_count == 2 && fields->key_count == 1;

	fields->weight = first_column_that(&fields->header, column_is_weight);
	if (fields->weight.number != 0 || !is_pair)
		return fields->header.count > 0;
	/* Of two fields, the other may be a weight, as retained is, or not, as time is. */
	fields->weight.number = field_index(&fields->keys[0], 2) == 0 ? 2 : 1;
	return column_named(name_of(fields, &fields->weight)) == COL_NONE;
}

static void
choose_weight(struct folded_fields *fields, struct tool *tool, const struct reader *reader,
	const struct row *first)
{
	struct field_choice *const weight = &fields->weight;

	if (text_is(weight->name, column_name(COL_COUNT)))
		weight->number = header_find(&fields->header, weight->name);
	else if (tool_has(tool, option_stack_weight.letter))
		header_resolve(&fields->header, weight, tool, reader, first);
	else if (!choose_usual_weight(fields, first))
		tool_fail(tool, "%s: choose the weight with -w, or count rows with -w count",
			reader_name(reader));
}

void
folded_fields_choose(struct folded_fields *fields, struct tool *tool, struct reader *reader,
	const struct row *first)
{
	*fields = (struct folded_fields){};
	parse_options(fields, tool);
	if (is_header(fields, first))
		header_take(&fields->header, reader, first);
	else if (first->field_count <= 2 && fields->key_count == 0 &&
		(!tool_has(tool, option_stack_weight.letter) || fields->weight.number == -1))
		return;
	choose_keys(fields, tool, reader, first);
	choose_weight(fields, tool, reader, first);
}

void
folded_fields_free(struct folded_fields *fields)
{
	header_free(&fields->header);
	buffer_free(&fields->joined);
}

struct text
folded_fields_unit(const struct folded_fields *fields)
{
	const struct text name = name_of(fields, &fields->weight);

	if (column_named(name) == COL_COUNT)
		return text_of("");
	return column_named(name) == COL_SIZE ? text_of("bytes") : name;
}

struct folded_row
folded_split_words(struct text line)
{
	const struct text words = text_trim(line);
	const size_t length = (size_t)(words.bytes - line.bytes) + words.length;
	const char *const space = memrchr(line.bytes, ' ', length);

	if (space == nullptr)
		return (struct folded_row){ .weight = text_of("") };

	const size_t stack_length = (size_t)(space - line.bytes);

	return (struct folded_row){
		.stack = text_trim((struct text){ line.bytes, stack_length }),
		.weight = { space + 1, length - stack_length - 1 },
	};
}

/* Other tools put a space before the weight, and know nothing of our escapes. */
static struct folded_row
split_plain_line(const struct row *row)
{
	if (row->field_count == 1)
		return folded_split_words(row_text(row));
	if (row->field_count > 2)
		return (struct folded_row){ .weight = text_of("") };
	return (struct folded_row){ row_field(row, 0), text_trim(row_field(row, 1)), 1, true };
}

static void
join_field(struct buffer *joined, struct text field, bool is_name)
{
	struct text part;

	while (is_name && text_has(field, ';') && text_split(&field, ';', &part)) {
		buffer_add(joined, part);
		buffer_add(joined, text_of("\\x3b"));
	}
	buffer_add(joined, field);
	buffer_add_byte(joined, ';');
}

static bool
has_field(struct reader *reader, const struct row *row, size_t index)
{
	if (index >= row->field_count)
		reader_complain(reader, row, index, nullptr);
	return index < row->field_count;
}

bool
folded_fields_take(struct folded_fields *fields, struct reader *reader, const struct row *row,
	struct folded_row *taken)
{
	if (fields->key_count == 0) {
		*taken = split_plain_line(row);
		return true;
	}
	*taken = (struct folded_row){ .weight = text_of("1"), .has_escapes = true };
	if (fields->weight.number != 0) {
		taken->weight_index = field_index(&fields->weight, row->field_count);
		if (!has_field(reader, row, taken->weight_index))
			return false;
		taken->weight = text_trim(row_field(row, taken->weight_index));
	}
	fields->joined.length = 0;
	for (size_t i = 0; i < fields->key_count; i++) {
		const size_t index = field_index(&fields->keys[i], row->field_count);

		if (!has_field(reader, row, index))
			return false;
		taken->stack = row_field(row, index);
		if (fields->key_count == 1 && !fields->is_name[0])
			return true;
		join_field(&fields->joined, taken->stack, fields->is_name[i]);
	}
	taken->stack = (struct text){ fields->joined.bytes, fields->joined.length - 1 };
	return true;
}
