#include "tsv/write/value.h"

#include "tsv/digits.h"
#include "tsv/escape.h"
#include "tsv/write/stack_formatter.h"

static void
add_items(struct buffer *buffer, struct value value, char separator)
{
	for (size_t i = 0; i < value.length; i++) {
		if (i > 0)
			buffer_add_byte(buffer, separator);
		if (value.words[i].bytes != nullptr)
			escape_field(buffer, value.words[i], separator);
		else
			buffer_add_byte(buffer, '?');
	}
}

static char *
put_signed(char *to, struct value value)
{
	const bool is_negative = (int64_t)value.number < 0;
	const uint64_t magnitude = is_negative ? -value.number : value.number;
	uint64_t one = 1;

	if (is_negative)
		*to++ = '-';
	if (value.length == 0)
		return put_decimal(to, magnitude);
	for (uint32_t i = 0; i < value.length; i++)
		one *= 10;

	/* The added 1 keeps the fraction's leading zeros, and then makes way for the point. */
	char *const point = put_decimal(to, magnitude / one);

	to = put_decimal(point, one + magnitude % one);
	*point = '.';
	return to;
}

static ALWAYS_INLINE void
add_value(struct buffer *buffer, struct value value, unsigned address_digits)
{
	if (value.kind == VALUE_TEXT)
		escape_field(buffer, (struct text){ value.bytes, value.length }, '\t');
	else if (value.kind == VALUE_WORDS || value.kind == VALUE_LIST)
		add_items(buffer, value, value.kind == VALUE_WORDS ? ' ' : ';');
	else if (value.kind == VALUE_STACK)
		buffer_add(buffer, stack_format(value.formatter, value.length));

	char *to = buffer_reserve(buffer, DIGITS_LIMIT + 2);

	if (value.kind == VALUE_NUMBER)
		to = put_decimal(to, value.number);
	else if (value.kind == VALUE_ADDRESS)
		to = put_address(to, value.number, address_digits);
	else if (value.kind == VALUE_SIGNED)
		to = put_signed(to, value);
	else if (value.kind == VALUE_NONE || value.kind == VALUE_UNKNOWN)
		*to++ = value.kind == VALUE_NONE ? '-' : '?';
	*to++ = '\t';
	buffer_commit(buffer, to);
}

void
value_add(struct buffer *buffer, struct value value, unsigned address_digits)
{
	add_value(buffer, value, address_digits);
}

void
value_add_fields(struct buffer *buffer, const enum column columns[], size_t count,
	field_getter *field, const void *record, unsigned address_digits)
{
	for (size_t i = 0; i < count; i++)
		add_value(buffer, field(record, columns[i]), address_digits);
}
