#include "tsv/filter/filter_header.h"

#include <ctype.h>

#include "tsv/read/saved_table.h"

bool
filter_parse_key(struct text text, const struct filter_key *wanted, uint64_t *key)
{
	text = text_trim(text);
	*key = NUMBER_UNKNOWN;
	if (text_is(text, "-") || text_is(text, "?"))
		return true;
	if (wanted->may_be_negative && text_starts(text, "-") &&
		parse_decimal(text_after(text, 1), key)) {
		*key = *key > 0 ? NUMBER_NONE : 0;
		return true;
	}
	if (wanted->parse_other != nullptr && wanted->parse_other(wanted->argument, text, key))
		return true;
	return wanted->kind == VALUE_ADDRESS ? parse_address(text, key) : parse_decimal(text, key);
}

/* A line with words where the keys should be is a header. One that has a key too is a bad row. */
static bool
has_words_for_keys(const void *argument, const struct row *row)
{
	const struct filter_fields *const fields = argument;
	bool has_word = false;
	uint64_t key;

	for (size_t i = 0; i < fields->count; i++) {
		const size_t index = field_index(&fields->choices[i], row->field_count);

		if (index >= row->field_count)
			continue;

		const struct text field = text_trim(row_field(row, index));

		if (filter_parse_key(field, &fields->keys[i], &key))
			return false;
		has_word |= field.length > 0 && !isdigit((unsigned char)field.bytes[0]) &&
			field.bytes[0] != '-';
	}
	return has_word;
}

static bool
has_column(const struct header *header, enum column column)
{
	return header_find_column(header, column) != FIELD_ABSENT;
}

/* A key is under its own name, or else in its place, unless another column of ours is there. */
static void
find_key(const struct header *header, enum column column, struct field_choice *choice)
{
	const size_t place = field_index(choice, header->count);
	const bool has_foreign_name = place < header->count &&
		column_named(header->names[place]) == COL_NONE;

	if (column == COL_TIME && !has_column(header, COL_TIME) && has_column(header, COL_FIRST))
		column = COL_FIRST;
	if (has_column(header, column) || !has_foreign_name)
		choice->name = text_of(column_name(column));
}

static bool
is_taken(const struct buffer *line, struct text name)
{
	struct text rest = buffer_text(line);
	struct text field;

	while (text_split(&rest, '\t', &field))
		if (text_equal(field, name))
			return true;
	return false;
}

/* A name that is taken gets the key's name before it, and if need be a number after it. */
static void
add_new_name(struct buffer *line, struct text key_name, enum column column)
{
	AUTO_BUFFER struct buffer name = {};

	buffer_printf(&name, "%s", column_name(column));
	for (unsigned attempt = 1; is_taken(line, buffer_text(&name)); attempt++) {
		name.length = 0;
		buffer_printf(&name, "%.*s_%s", TEXT_FORMAT(key_name), column_name(column));
		if (attempt > 1)
			buffer_printf(&name, "_%u", attempt);
	}
	buffer_add(line, buffer_text(&name));
	buffer_add_byte(line, '\t');
}

/* Without a header, the keys that -k did not move are known by their own names. */
static void
add_old_name(struct buffer *line, const struct filter_fields *fields, size_t unmoved, size_t index)
{
	for (size_t i = 0; fields->table.header.count == 0 && i < unmoved; i++) {
		if (fields->choices[i].number == (int64_t)index + 1) {
			buffer_add(line, text_of(column_name(fields->keys[i].column)));
			return;
		}
	}
	header_add_name(&fields->table.header, index, line);
}

static void
print_header(const struct row_format *format, const struct filter_fields *fields, size_t unmoved,
	size_t field_count)
{
	const size_t key_index = field_index(&fields->choices[fields->count - 1], field_count);
	AUTO_BUFFER struct buffer key_name = {};
	AUTO_BUFFER struct buffer line = {};

	for (size_t i = 0; i < field_count; i++) {
		add_old_name(&line, fields, unmoved, i);
		buffer_add_byte(&line, '\t');
	}
	add_old_name(&key_name, fields, unmoved, key_index);
	for (size_t i = 0; i < format->layout->count; i++)
		add_new_name(&line, buffer_text(&key_name), format->layout->columns[i].column);
	value_end_row(&line);
	buffer_add(&format->sink->buffer, buffer_text(&line));
}

static void
choose_first_address(const struct row *row, struct field_choice *choice)
{
	for (size_t i = row->field_count; i-- > 0;)
		if (has_hex_prefix(text_trim(row_field(row, i))))
			choice->number = (int64_t)i + 1;
}

static bool
find_keys(struct filter_fields *fields, size_t unmoved)
{
	struct input_table *const table = &fields->table;
	struct field_choice *const last = &fields->choices[fields->count - 1];
	const bool is_lone = fields->count == 1 && unmoved == 1 &&
		fields->keys[0].kind == VALUE_ADDRESS;
	struct row second;

	if (is_lone)
		choose_first_address(&table->first, last);

	const bool has_header = input_table_take_header(table, last, 1, has_words_for_keys, fields);

	if (is_lone && has_header && !has_column(&table->header, fields->keys[0].column)) {
		if (reader_peek(table->reader, &second, 1) > 0)
			choose_first_address(&second, last);
		return true;
	}
	for (size_t i = 0; i < fields->count; i++) {
		if (has_header && i < unmoved)
			find_key(&table->header, fields->keys[i].column, &fields->choices[i]);
		if (!input_table_resolve(table, &fields->choices[i]))
			return false;
	}
	return true;
}

bool
filter_read_header(
	struct filter_fields *fields, const char *key_field, const struct row_format *format)
{
	struct input_table *const table = &fields->table;
	const size_t unmoved = key_field != nullptr ? fields->count - 1 : fields->count;

	for (size_t i = 0; i < unmoved; i++)
		fields->choices[i].number = (int64_t)i + 1;
	if (key_field != nullptr &&
		!field_choose(&fields->choices[unmoved], text_of(key_field), table->report))
		return false;

	const bool has_rows = input_table_begin(table);

	if (has_rows && (!saved_table_check(table) || !find_keys(fields, unmoved)))
		return false;
	if (table->header.count > 0 || format->has_header)
		print_header(format, fields, unmoved,
			has_rows ? table->first.field_count : fields->count);
	return true;
}
