#include "tsv/read/input_table.h"

#include <inttypes.h>

#include "base/number.h"

constexpr size_t QUOTE_LIMIT = 200;

bool
input_table_begin(struct input_table *table)
{
	reader_set_width(table->reader, 0);
	table->top_count = reader_peek(table->reader, table->top, TABLE_TOP_LINES);
	table->first = table->top[0];
	return table->top_count > 0;
}

void
input_table_free(struct input_table *table)
{
	header_free(&table->header);
	header_free(&table->earlier);
}

static void
warn_of_doubt(struct input_table *table, const struct row *row, const char *decision)
{
	if (!table->has_warned)
		report_add(table->report, STATUS_OK, "%s: line %" PRIu64 ": %s",
			reader_name(table->reader), row->line, decision);
	table->has_warned = true;
}

/* A row_judge for the lines below a header. */
static enum row_kind
judge(void *argument, const struct row *row)
{
	struct input_table *const table = argument;
	const struct header *const header = &table->header;

	if (!header_is_repeated(header, row)) {
		table->is_at_header = header_is_replaced(header, row);
		if (table->is_at_header && header_content(header) != CONTENT_NUMBERS)
			warn_of_doubt(table, row,
				"has only names of columns, so it is taken for a new header");
		return table->is_at_header ? ROW_HEADER : ROW_DATA;
	}
	if (header->count > 1 || table->needs_numbers || header_content(header) != CONTENT_TEXT)
		return ROW_DROPPED;
	warn_of_doubt(table, row,
		"equals the header, and is kept as data; files of one column must be separate operands");
	return ROW_DATA;
}

static void
watch_for_headers(struct input_table *table)
{
	reader_set_judge(table->reader, judge, table);
	for (size_t i = COL_NONE + 1; i < COLUMN_COUNT; i++)
		reader_suspect(table->reader, text_of(column_name((enum column)i)));
	for (size_t i = 0; i < table->header.count; i++)
		reader_suspect(table->reader, table->header.names[i]);
}

static void
take_header(struct input_table *table)
{
	header_take(&table->header, &table->first);
	reader_skip(table->reader);
	reader_suspect(table->reader, row_field(&table->first, 0));
	if (table->header.count < table->first.field_count)
		reader_set_width(table->reader, table->header.count);
	table->first.field_count = (uint32_t)table->header.count;
}

bool
input_table_take_header(struct input_table *table, const struct field_choice chosen[], size_t count,
	header_rule *rule, const void *argument)
{
	bool is_header = table->is_at_header || header_is_vocabulary(&table->first) ||
		rule(argument, &table->first);

	for (size_t i = 0; i < count; i++)
		is_header |= header_has_choice(&table->first, &chosen[i]);
	header_free(&table->earlier);
	if (table->is_at_header) {
		table->earlier = table->header;
		table->header = (struct header){};
	}
	table->is_at_header = false;
	if (is_header)
		take_header(table);
	else if (table->first.field_count != table->header.count)
		header_free(&table->header);
	if (table->header.count > 0)
		watch_for_headers(table);
	return is_header;
}

static struct text
name_in(const struct header *header, const struct field_choice *choice)
{
	const size_t index = field_index(choice, header->count);

	return index < header->count ? header->names[index] : text_of("");
}

static bool
check_number(const struct input_table *table, const struct field_choice *choice)
{
	bool is_empty = choice->number < 0 && table->header.count == 0;

	for (const struct row *row = table->top; row < table->top + table->top_count; row++)
		is_empty &= row_width(row) < row->field_count;
	if (is_empty)
		report_add(table->report, STATUS_FAILED,
			"%s: the lines end in a tab, so count the fields from 1, not from the end",
			reader_name(table->reader));
	else if (table->earlier.count > 0 &&
		!text_equal(name_in(&table->earlier, choice), name_in(&table->header, choice)))
		report_add(table->report, STATUS_FAILED,
			"%s: line %" PRIu64 ": the header changes, and field %" PRId64
			" with it; give the fields by name",
			reader_name(table->reader), table->first.line, choice->number);
	else
		return true;
	return false;
}

bool
input_table_resolve(const struct input_table *table, struct field_choice *choice)
{
	if (choice->name.length == 0)
		return check_number(table, choice);
	choice->number = header_find(&table->header, choice->name);
	if (choice->number != 0)
		return true;

	struct text line = row_text(&table->first);
	const char *advice = "";

	line.length = (size_t)min_u64(line.length, QUOTE_LIMIT);
	if (text_starts(line, "\""))
		advice = "; save it with tabs between the fields, and no quotes around them";
	else if (table->first.field_count == 1)
		advice = "; the header must come first, with tabs between its names";
	else if (table->header.count == 0)
		advice = "; give -H to the first tool and keep its header first, or give a number";
	report_add(table->report, STATUS_FAILED, "%s: no field \"%.*s\" in %s, \"%.*s\"%s",
		reader_name(table->reader), TEXT_FORMAT(choice->name),
		table->earlier.count > 0 ? "a later header" : "the first line", TEXT_FORMAT(line),
		advice);
	return false;
}

bool
input_table_resolve_weight(const struct input_table *table, struct field_choice *choice)
{
	if (!text_is(choice->name, column_name(COL_COUNT)))
		return input_table_resolve(table, choice);
	choice->number = header_find(&table->header, choice->name);
	return true;
}

size_t
fields_choose(struct field_choice choices[], size_t limit, const char *option, const char *list,
	struct report *report)
{
	struct text rest = text_of(list);
	size_t count = 0;

	for (struct text item; text_split(&rest, ',', &item); count++) {
		if (count == limit)
			report_add(
				report, STATUS_FAILED, "%s: more than %zu fields", option, limit);
		if (count == limit || !field_choose(&choices[count], item, report))
			return 0;
	}
	return count;
}
