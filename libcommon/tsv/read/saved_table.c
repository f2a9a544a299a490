#include "tsv/read/saved_table.h"

#include <ctype.h>
#include <inttypes.h>

static struct text
unquoted(struct text field)
{
	field = text_trim(field);
	return field.length >= 2 && text_starts(field, "\"") && text_ends(field, "\"") ?
		(struct text){ field.bytes + 1, field.length - 2 } :
		field;
}

static bool
starts_as_number(struct text field)
{
	field = unquoted(field);
	return field.length > 0 &&
		isdigit((unsigned char)field.bytes[field.length > 1 && field.bytes[0] == '-']);
}

/* The next field. A run of spaces is one separator. */
static bool
next_field(struct text *rest, char separator, struct text *field)
{
	while (text_split(rest, separator, field))
		if (separator != ' ' || field->length > 0)
			return true;
	return false;
}

/* Whether the line names a column of numbers, and the one below it has a number there. */
static bool
is_header_above(struct text line, struct text below, char separator)
{
	size_t names = 0;
	bool has_numbers = false;
	bool has_count = false;
	bool are_all_known = true;
	struct text name;
	struct text value;

	while (next_field(&line, separator, &name)) {
		const enum column column = column_named(unquoted(name));
		const bool is_number = next_field(&below, separator, &value) &&
			starts_as_number(value);

		if (text_trim(name).length == 0)
			continue;
		names++;
		are_all_known &= column != COL_NONE;
		has_numbers |= is_number;
		has_count |= is_number && column == COL_COUNT;
	}
	/* In a line of words, "count" may be just one of them. */
	if (separator == ' ' && next_field(&below, separator, &value))
		has_count = false;
	return names >= 2 && ((are_all_known && has_numbers) || has_count);
}

/* The next of the top rows, but not the rule that Markdown and SQL shells draw under a header. */
static struct text
line_below(const struct input_table *table, const struct row *row)
{
	while (++row < table->top + table->top_count) {
		const struct text line = row_text(row);

		for (size_t i = 0; i < line.length; i++)
			if (!text_has(text_of("-=+|: "), line.bytes[i]))
				return line;
	}
	return text_of("");
}

static bool
is_word(struct text field)
{
	field = unquoted(field);
	for (size_t i = 0; i < field.length; i++)
		if (!isalnum((unsigned char)field.bytes[i]) &&
			!text_has(text_of("_ -"), field.bytes[i]))
			return false;
	return field.length > 0 && isalpha((unsigned char)field.bytes[0]);
}

/* Whether a row is words of any kind, above top rows as wide that each have a number. */
static bool
is_words_above_numbers(const struct input_table *table, const struct row *row, char separator)
{
	const struct row *const end = table->top + table->top_count;
	size_t names = 0;

	for (struct text line = row_text(row), name; next_field(&line, separator, &name); names++)
		if (!is_word(name))
			return false;
	for (const struct row *below = row + 1; below < end; below++) {
		size_t values = 0;
		bool has_number = false;

		for (struct text line = row_text(below), value;
			next_field(&line, separator, &value); values++)
			has_number |= decimal_parse(unquoted(value), &(struct decimal){});
		if (values != names || !has_number)
			return false;
	}
	return names >= 2 && row + 1 < end;
}

static const char *
fault_of(const struct input_table *table, const struct row *row)
{
	static const struct {
		char separator;
		const char *fault;
	} others[] = {
		{ ',', "has commas between its names; save the table with tabs" },
		{ ';', "has semicolons between its names; save the table with tabs" },
		{ '|', "has bars between its names; save the table with tabs" },
		{ ' ', "has spaces between its names; save the table with tabs" },
	};
	const struct text line = row_text(row);
	const struct text below = line_below(table, row);

	for (size_t i = 0; row_width(row) == 1 && i < countof(others); i++)
		if (is_header_above(line, below, others[i].separator) ||
			(row == table->top && others[i].separator != ' ' &&
				is_words_above_numbers(table, row, others[i].separator)))
			return others[i].fault;
	if (text_starts(line, "\"") && is_header_above(line, below, '\t'))
		return "has quotes; save the table with tabs between the fields, and no quotes around them";
	if (text_starts(line, "#") && is_header_above(text_after(line, 1), below, '\t'))
		return "starts with a #; remove that";
	if (row != table->top && (header_is_vocabulary(row) || is_header_above(line, below, '\t')))
		return "has a title or other text above it; remove the lines before it";
	return nullptr;
}

/* Whether a row has the name of a column of numbers, with only numbers in the top rows below it. */
static bool
heads_numbers(const struct input_table *table, const struct row *row)
{
	const struct row *const end = table->top + table->top_count;

	for (size_t i = 0; i < row->field_count && row + 1 < end; i++) {
		const struct row *below = row + 1;

		while (below < end && i < below->field_count &&
			starts_as_number(row_field(below, i)))
			below++;
		if (below == end &&
			column_content(column_named(unquoted(row_field(row, i)))) ==
				CONTENT_NUMBERS)
			return true;
	}
	return false;
}

/* Then the first line is a header too, and this one repeats or replaces it. */
static bool
is_like_first(const struct input_table *table, const struct row *row)
{
	return text_equal(row_text(row), row_text(table->top)) ||
		is_header_above(row_text(table->top), row_text(table->top + 1), '\t');
}

bool
saved_table_check(const struct input_table *table)
{
	if (table->is_at_header || header_is_vocabulary(table->top))
		return true;

	size_t widest = 0;

	/* A title mostly has fewer fields than its table. If it has as many, it takes more
	 * evidence. */
	for (const struct row *row = table->top; row < table->top + table->top_count; row++) {
		const size_t width = row_width(row);
		const bool is_suspect = width > widest || widest == 1 ||
			(table->header.count == 0 && heads_numbers(table, row) &&
				!is_like_first(table, row));
		const char *const fault = is_suspect ? fault_of(table, row) : nullptr;

		if (fault != nullptr) {
			report_add(table->report, STATUS_FAILED,
				"%s: line %" PRIu64 ": the header %s", reader_name(table->reader),
				row->line, fault);
			return false;
		}
		widest = width > widest ? width : widest;
	}
	return true;
}
