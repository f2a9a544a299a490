/* Things that a file defines under numbers of its own choosing, and then refers to. */
#pragma once

#include "base/table.h"

static inline void
numbered_init(struct table *table)
{
	table_init(table, sizeof(struct text));
}

static inline void
numbered_define(struct table *table, uint64_t number, struct text name)
{
	*(struct text *)table_get(table, table_number_key(&number)) = name;
}

/* Empty if the number was not defined. */
static inline struct text
numbered_find(const struct table *table, uint64_t number)
{
	const struct text *const text = table_look_up(table, table_number_key(&number));

	return text != nullptr ? *text : text_of("");
}
