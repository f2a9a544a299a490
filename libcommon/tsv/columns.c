#include "tsv/columns.h"

#include "base/compiler.h"

#define COLUMN_NAME(id, name) [COL_##id] = #name,
static const char names[][16] = { VOCABULARY(COLUMN_NAME) };

const char *
column_name(enum column column)
{
	return names[column];
}

enum column
column_named(struct text name)
{
	for (size_t i = COL_NONE + 1; i < countof(names); i++)
		if (text_equal_in_any_case(name, text_of(names[i])))
			return (enum column)i;
	return COL_NONE;
}

bool
column_is_weight(enum column column)
{
	return column == COL_COUNT || column == COL_CYCLES || column == COL_INSNS ||
		column == COL_SIZE;
}
