#include "tsv/read/input_table.h"

#include "base/number.h"

constexpr size_t QUOTE_LIMIT = 200;

bool
input_table_begin(struct input_table *table)
{
	return reader_peek(table->reader, &table->first);
}

bool
input_table_take_header(struct input_table *table, const struct field_choice chosen[], size_t count,
	header_rule *rule, const void *argument)
{
	bool is_header = header_is_vocabulary(&table->first) || rule(argument, &table->first);

	for (size_t i = 0; i < count; i++)
		is_header |= header_has_choice(&table->first, &chosen[i]);
	if (is_header)
		header_take(&table->header, table->reader, &table->first);
	else if (table->first.field_count != table->header.count)
		header_free(&table->header);
	return is_header;
}

bool
input_table_resolve(const struct input_table *table, struct field_choice *choice)
{
	if (choice->name.length == 0 ||
		(choice->number = header_find(&table->header, choice->name)) != 0)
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
	report_add(table->report, STATUS_FAILED,
		"%s: no field \"%.*s\" in the first line, \"%.*s\"%s", reader_name(table->reader),
		TEXT_FORMAT(choice->name), TEXT_FORMAT(line), advice);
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
