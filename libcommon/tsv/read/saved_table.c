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
			(value = unquoted(value)).length > 0 &&
			isdigit((unsigned char)
					value.bytes[value.length > 1 && value.bytes[0] == '-']);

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
	const struct text below = row + 1 < table->top + table->top_count ? row_text(row + 1) :
									    text_of("");

	for (size_t i = 0; row_width(row) == 1 && i < countof(others); i++)
		if (is_header_above(line, below, others[i].separator))
			return others[i].fault;
	if (text_starts(line, "\"") && is_header_above(line, below, '\t'))
		return "has quotes; save the table with tabs between the fields, and no quotes around them";
	if (row != table->top && (header_is_vocabulary(row) || is_header_above(line, below, '\t')))
		return "has a title or other text above it; remove that, as with tail -n +N";
	return nullptr;
}

bool
saved_table_check(const struct input_table *table)
{
	if (table->is_at_header || header_is_vocabulary(table->top))
		return true;

	size_t widest = 0;

	/* A title has fewer fields than its table, or as there are no tabs, one. */
	for (const struct row *row = table->top; row < table->top + table->top_count; row++) {
		const size_t width = row_width(row);
		const char *const fault = width > widest || widest == 1 ? fault_of(table, row) :
									  nullptr;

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
