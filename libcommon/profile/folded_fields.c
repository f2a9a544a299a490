#include "profile/folded_fields.h"

#include <ctype.h>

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

static bool
is_word(struct text field)
{
	field = text_trim(field);
	return field.length > 0 && isalpha((unsigned char)field.bytes[0]) && !text_has(field, ';');
}

static bool
is_header(const void *argument, const struct row *row)
{
	const struct folded_fields *const fields = argument;
	bool has_stack_name = false;
	size_t words = 0;

	for (size_t i = 0; i < row->field_count; i++) {
		has_stack_name |= is_stack_column(column_named(row_field(row, i)));
		words += is_word(row_field(row, i));
	}
	if (row->field_count == 2 && fields->key_count == 0 && !text_has(row_field(row, 0), ';') &&
		is_word(row_field(row, 1)))
		return true;
	return (has_stack_name && (words > 1 || row->field_count == 1)) ||
		(row->field_count > 1 && header_has_choice(row, &fields->weight));
}

static struct text
name_of(const struct folded_fields *fields, const struct field_choice *choice)
{
	const size_t index = field_index(choice, fields->table.header.count);

	return index < fields->table.header.count ? fields->table.header.names[index] : text_of("");
}

static bool
choose_keys(struct folded_fields *fields)
{
	const struct input_table *const table = &fields->table;

	for (size_t i = 0; i < fields->key_count; i++) {
		if (!input_table_resolve(table, &fields->keys[i]))
			return false;

		const enum column column = column_named(name_of(fields, &fields->keys[i]));

		fields->is_name[i] = column != COL_NONE && column != COL_KEY &&
			!is_stack_column(column);
	}
	if (fields->key_count > 0)
		return true;
	fields->keys[fields->key_count++] = first_column_that(&table->header, is_stack_column);
	if (fields->keys[0].number == 0 && table->first.field_count <= 2)
		fields->keys[0].number = 1;
	if (fields->keys[0].number == 0)
		report_add(table->report, STATUS_FAILED,
			"%s: none of the %u fields is called stack; %s", reader_name(table->reader),
			table->first.field_count,
			table->header.count > 0 ? "choose one with -k" :
						  "give -H to the first tool, or -k and -w");
	return fields->keys[0].number != 0;
}

/* Returns false if it would be a guess. */
static bool
choose_usual_weight(struct folded_fields *fields)
{
	const bool is_pair = fields->table.first.field_count == 2 && fields->key_count == 1;

	fields->weight = first_column_that(&fields->table.header, column_is_weight);
	if (fields->weight.number != 0 || !is_pair)
		return fields->table.header.count > 0;
	/* Of two fields, the other may be a weight, as retained is, or not, as time is. */
	fields->weight.number = field_index(&fields->keys[0], 2) == 0 ? 2 : 1;
	return column_named(name_of(fields, &fields->weight)) == COL_NONE;
}

bool
folded_fields_choose(struct folded_fields *fields, const struct folded_options *options)
{
	struct input_table *const table = &fields->table;

	fields->key_count = 0;
	fields->weight = (struct field_choice){};
	if (options->keys != nullptr &&
		(fields->key_count = fields_choose(fields->keys, STACK_FIELDS_LIMIT, "-k",
			 options->keys, table->report)) == 0)
		return false;
	if (options->weight != nullptr &&
		!field_choose(&fields->weight, text_of(options->weight), table->report))
		return false;
	if (!input_table_take_header(table, fields->keys, fields->key_count, is_header, fields) &&
		table->first.field_count <= 2 && fields->key_count == 0 &&
		(options->weight == nullptr || fields->weight.number == -1))
		return true;
	if (!choose_keys(fields))
		return false;
	fields->library = header_find_column(&table->header, COL_OBJECT);
	if (options->weight != nullptr)
		return input_table_resolve_weight(table, &fields->weight);
	if (choose_usual_weight(fields))
		return true;
	report_add(table->report, STATUS_FAILED,
		"%s: choose the weight with -w, or count rows with -w count",
		reader_name(table->reader));
	return false;
}

void
folded_fields_free(struct folded_fields *fields)
{
	input_table_free(&fields->table);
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
	return (struct folded_row){ row_field(row, 0), text_trim(row_field(row, 1)), 1, true, {} };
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
folded_fields_take(struct folded_fields *fields, const struct row *row, struct folded_row *taken)
{
	struct reader *const reader = fields->table.reader;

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
	if (fields->library < row->field_count)
		taken->library = row_field(row, fields->library);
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
