#include "tsv/write/value.h"

#include "base/decimal.h"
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

void
value_add_other(struct buffer *buffer, struct value value)
{
	if (value.kind == VALUE_TEXT)
		escape_field(buffer, (struct text){ value.bytes, value.length }, '\t');
	else if (value.kind == VALUE_WORDS || value.kind == VALUE_LIST)
		add_items(buffer, value, value.kind == VALUE_WORDS ? ' ' : ';');
	else if (value.kind == VALUE_STACK)
		buffer_add(buffer, stack_format(value.formatter, value.length));
	else if (value.kind == VALUE_SIGNED)
		decimal_print(buffer, (struct decimal){ (int64_t)value.number, value.length });
	else
		buffer_add_byte(buffer, value.kind == VALUE_NONE ? '-' : '?');
	buffer_add_byte(buffer, '\t');
}
