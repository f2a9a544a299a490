#include "tsv/read/header.h"

#include "base/decimal.h"
#include "base/number.h"

bool
field_choose(struct field_choice *choice, struct text text, struct report *report)
{
	int128 number;

	*choice = (struct field_choice){};
	text = text_trim(text);
	if (text.length == 0)
		report_add(report, STATUS_FAILED, "a field's name is empty");
	else if (!parse_integer(text, &number))
		choice->name = text;
	else if (number == 0 || int128_abs(number) > INT32_MAX)
		report_add(report, STATUS_FAILED,
			"there is no field %.*s; fields count from 1, or from -1 at the end",
			TEXT_FORMAT(text));
	else
		choice->number = (int64_t)number;
	return choice->name.length > 0 || choice->number != 0;
}

/* A word of the vocabulary, or "field4" for a field that came without a name. */
static bool
is_simple_name(struct text name)
{
	uint64_t number;

	if (text_starts(name, "field"))
		return parse_decimal(text_after(name, strlen("field")), &number);
	return column_named(name) != COL_NONE;
}

/* Filters join names when one is taken: "target_symbol", and after that "target_symbol_2". */
static bool
is_known_name(struct text name)
{
	const char *const last = memrchr(name.bytes, '_', name.length);
	uint64_t number;

	if (is_simple_name(name))
		return true;
	if (last != nullptr &&
		parse_decimal(text_after(name, (size_t)(last + 1 - name.bytes)), &number))
		name.length = (size_t)(last - name.bytes);
	for (size_t i = 0; i < name.length; i++)
		if (name.bytes[i] == '_' && is_simple_name((struct text){ name.bytes, i }) &&
			column_named(text_after(name, i + 1)) != COL_NONE)
			return true;
	return false;
}

size_t
row_width(const struct row *row)
{
	size_t width = row->field_count;

	while (width > 1 && text_trim(row_field(row, width - 1)).length == 0)
		width--;
	return width;
}

bool
header_is_vocabulary(const struct row *row)
{
	const size_t width = row_width(row);
	/* A column of row numbers is saved without a name. */
	const size_t first = text_trim(row_field(row, 0)).length == 0;

	for (size_t i = first; i < width; i++)
		if (!is_known_name(text_trim(row_field(row, i))))
			return false;
	return width >= first + 2;
}

bool
header_has_choice(const struct row *row, const struct field_choice *choice)
{
	for (size_t i = 0; choice->name.length > 0 && i < row->field_count; i++)
		if (text_equal_in_any_case(text_trim(row_field(row, i)), choice->name))
			return true;
	return false;
}

void
header_take(struct header *header, const struct row *row)
{
	header_free(header);
	header->count = row_width(row);
	header->names = arena_allocate(&header->arena, header->count * sizeof(struct text));
	for (size_t i = 0; i < header->count; i++)
		header->names[i] = arena_copy(&header->arena, text_trim(row_field(row, i)));
}

bool
header_is_repeated(const struct header *header, const struct row *row)
{
	if (row_width(row) != header->count)
		return false;
	for (size_t i = 0; i < header->count; i++)
		if (!text_equal(text_trim(row_field(row, i)), header->names[i]))
			return false;
	return true;
}

enum column_content
header_content(const struct header *header)
{
	enum column_content strictest = CONTENT_TEXT;

	for (size_t i = 0; i < header->count; i++)
		strictest = (enum column_content)min_u64(
			strictest, column_content(column_named(header->names[i])));
	return strictest;
}

bool
header_is_replaced(const struct header *header, const struct row *row)
{
	const size_t width = row_width(row);
	int64_t first_shared = 0;
	bool shares_two = false;

	/* From the end, where data mostly has a number. */
	for (size_t i = width; i-- > 0;) {
		const struct text name = text_trim(row_field(row, i));

		if (name.length == 0 || (name.bytes[0] >= '0' && name.bytes[0] <= '9'))
			return false;

		const int64_t number = header_find(header, name);

		if (number == 0 && !is_known_name(name))
			return false;
		first_shared = first_shared != 0 ? first_shared : number;
		shares_two |= number != 0 && number != first_shared;
	}
	return shares_two || (width > 1 && width != header->count) ||
		((width > 1 || header->count == 1) && header_content(header) == CONTENT_NUMBERS);
}

void
header_free(struct header *header)
{
	arena_free(&header->arena);
	*header = (struct header){};
}

int64_t
header_find(const struct header *header, struct text name)
{
	int64_t found = 0;

	for (size_t i = 0; i < header->count; i++) {
		if (text_equal(header->names[i], name))
			return (int64_t)i + 1;
		if (found == 0 && text_equal_in_any_case(header->names[i], name))
			found = (int64_t)i + 1;
	}
	return found;
}

size_t
header_find_column(const struct header *header, enum column column)
{
	return (size_t)header_find(header, text_of(column_name(column))) - 1;
}

void
header_add_name(const struct header *header, size_t index, struct buffer *buffer)
{
	if (index < header->count)
		buffer_add(buffer, header->names[index]);
	else
		buffer_printf(buffer, "field%zu", index + 1);
}
