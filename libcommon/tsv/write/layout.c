#include "tsv/write/layout.h"

#include <stdlib.h>

struct value
column_one(const void *, size_t)
{
	return value_number(1);
}

bool
layout_has(const struct layout *layout, enum column column)
{
	for (size_t i = 0; i < layout->count; i++)
		if (layout->columns[i].column == column)
			return true;
	return false;
}

void
layout_add(struct layout *layout, const struct column_def *def)
{
	const char *const cache = getenv("TRACETAB_CACHE");

	if (layout_has(layout, def->column))
		return;
	layout->columns[layout->count++] = *def;
	layout->needs |= def->needs;
	if (cache != nullptr && strcmp(cache, "off") == 0)
		layout->columns[layout->count - 1].varies = UNCACHED;
}

void
layout_prepend(struct layout *layout, const struct column_def *def)
{
	memmove(&layout->columns[1], &layout->columns[0], layout->count++ * sizeof(*def));
	layout->columns[0] = *def;
}

bool
layout_has_location(const struct layout *layout)
{
	return layout_has(layout, COL_TIME) && layout_has(layout, COL_PID) &&
		layout_has(layout, COL_ADDR);
}

bool
layout_is_cached(const struct layout *layout)
{
	for (size_t i = 0; i < layout->count; i++)
		if (layout->columns[i].varies == UNCACHED)
			return false;
	return true;
}

static ALWAYS_INLINE struct value
member_value(enum member_type type, const void *member, size_t index)
{
	switch (type) {
	case MEMBER_NUMBER:
		return value_number(*(const uint64_t *)member);
	case MEMBER_UINT32:
		return value_number(*(const uint32_t *)member);
	case MEMBER_BOOL:
		return value_number(*(const bool *)member);
	case MEMBER_SIGNED:
		return value_signed(*(const int64_t *)member);
	case MEMBER_TEXT:
		return value_text(*(const struct text *)member);
	case MEMBER_STRING:
		return value_string(*(const char *const *)member);
	case MEMBER_ADDRESS:
		return value_address(*(const uint64_t *)member);
	case MEMBER_ADDRESS_OR_MARK:
		return value_address_or_mark(*(const uint64_t *)member);
	case MEMBER_NUMBERS:
		return value_number((*(const uint64_t *const *)member)[index]);
	case MEMBER_ADDRESSES:
		return value_address((*(const uint64_t *const *)member)[index]);
	case MEMBER_NONE:
		break;
	}
	abort();
}

static ALWAYS_INLINE struct value
value_of(const struct column_def *def, const void *record, size_t index)
{
	const char *holder = record;

	if (def->is_known != nullptr && !def->is_known(record, index))
		return value_unknown();
	if (def->getter != nullptr)
		return def->getter(record, index);
	if (def->has_pointer)
		memcpy((void *)&holder, holder + def->pointer_offset, sizeof(holder));
	return holder != nullptr ? member_value(def->type, holder + def->offset, index) :
				   value_unknown();
}

struct value
column_value(const struct column_def *def, const void *record, size_t index)
{
	return value_of(def, record, index);
}

void
columns_add(struct buffer *buffer, const struct column_def defs[], size_t count, const void *record,
	size_t index, unsigned address_digits)
{
	for (size_t i = 0; i < count; i++)
		value_add(buffer, value_of(&defs[i], record, index), address_digits);
}
