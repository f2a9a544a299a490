#include "tsv/filter/filter_header.h"

#include <ctype.h>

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
	return wanted->kind == VALUE_ADDRESS ? parse_address(text, key) : parse_decimal(text, key);
}

/* A line with words where the keys should be is a header. One that has a key too is a bad row. */
static bool
has_words_for_keys(const struct row *row, const struct filter_fields *fields)
{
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
	return header_find(header, text_of(column_name(column))) != 0;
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
	struct buffer name = {};

	buffer_printf(&name, "%s", column_name(column));
	for (unsigned attempt = 1; is_taken(line, buffer_text(&name)); attempt++) {
		name.length = 0;
		buffer_printf(&name, "%.*s_%s", TEXT_FORMAT(key_name), column_name(column));
		if (attempt > 1)
			buffer_printf(&name, "_%u", attempt);
	}
	buffer_add(line, buffer_text(&name));
	buffer_add_byte(line, '\t');
	buffer_free(&name);
}

/* Without a header, the keys that -k did not move are known by their own names. */
static void
add_old_name(struct buffer *line, const struct filter_fields *fields, size_t unmoved, size_t index)
{
	for (size_t i = 0; fields->header.count == 0 && i < unmoved; i++) {
		if (fields->choices[i].number == (int64_t)index + 1) {
			buffer_add(line, text_of(column_name(fields->keys[i].column)));
			return;
		}
	}
	header_add_name(&fields->header, index, line);
}

static void
print_header(
	struct tool *tool, const struct filter_fields *fields, size_t unmoved, size_t field_count)
{
	const size_t key_index = field_index(&fields->choices[fields->count - 1], field_count);
	struct buffer key_name = {};
	struct buffer line = {};

	for (size_t i = 0; i < field_count; i++) {
		add_old_name(&line, fields, unmoved, i);
		buffer_add_byte(&line, '\t');
	}
	add_old_name(&key_name, fields, unmoved, key_index);
	for (size_t i = 0; i < tool->layout.count; i++)
		add_new_name(&line, buffer_text(&key_name), tool->layout.columns[i]);
	value_end_row(&line);
	buffer_add(&tool->sink.buffer, buffer_text(&line));
	buffer_free(&line);
	buffer_free(&key_name);
}

static void
choose_first_address(const struct row *row, struct field_choice *choice)
{
	for (size_t i = row->field_count; i-- > 0;)
		if (has_hex_prefix(text_trim(row_field(row, i))))
			choice->number = (int64_t)i + 1;
}

/* Returns the number of fields in the first line. */
static size_t
read_first_line(
	struct tool *tool, struct reader *reader, struct filter_fields *fields, size_t unmoved)
{
	struct field_choice *const last = &fields->choices[fields->count - 1];
	const bool is_lone = fields->count == 1 && unmoved == 1 &&
		fields->keys[0].kind == VALUE_ADDRESS;
	struct header *const header = &fields->header;
	struct row row;

	if (!reader_peek(reader, &row))
		return fields->count;
	if (is_lone)
		choose_first_address(&row, last);
	if (header_is_vocabulary(&row) || header_has_choice(&row, last) ||
		has_words_for_keys(&row, fields))
		header_take(header, reader, &row);

	const size_t field_count = row.field_count;

	if (is_lone && header->count > 0 && !has_column(header, fields->keys[0].column)) {
		if (reader_peek(reader, &row))
			choose_first_address(&row, last);
		return field_count;
	}
	for (size_t i = 0; i < fields->count; i++) {
		if (header->count > 0 && i < unmoved)
			find_key(header, fields->keys[i].column, &fields->choices[i]);
		header_resolve(header, &fields->choices[i], tool, reader, &row);
	}
	return field_count;
}

void
filter_read_header(struct tool *tool, struct reader *reader, struct filter_fields *fields)
{
	const size_t unmoved = tool_has(tool, 'k') ? fields->count - 1 : fields->count;

	for (size_t i = 0; i < unmoved; i++)
		fields->choices[i].number = (int64_t)i + 1;
	if (tool_has(tool, 'k'))
		fields->choices[unmoved] = field_choose(tool, text_of(tool_option(tool, 'k')));

	const size_t field_count = read_first_line(tool, reader, fields, unmoved);

	if (fields->header.count > 0 || tool_has(tool, option_header.letter))
		print_header(tool, fields, unmoved, field_count);
}
