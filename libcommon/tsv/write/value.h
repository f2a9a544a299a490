/* What a command hands over for a field, and its text. */
#pragma once

#include "base/buffer.h"
#include "base/digits.h"
#include "base/number.h"

enum value_kind {
	VALUE_NONE,
	VALUE_UNKNOWN,
	VALUE_NUMBER,
	VALUE_SIGNED,
	VALUE_ADDRESS,
	VALUE_TEXT,
	VALUE_WORDS,
	VALUE_LIST,
	VALUE_STACK,
};

/* Two words, so that it is returned in registers. */
struct value {
	enum value_kind kind;
	uint32_t length; /* of bytes, words or decimals; or a stack's id */
	union {
		uint64_t number;
		const char *bytes;
		const struct text *words;
		struct stack_formatter *formatter;
	};
};

static inline struct value
value_none(void)
{
	return (struct value){ .kind = VALUE_NONE };
}

static inline struct value
value_unknown(void)
{
	return (struct value){ .kind = VALUE_UNKNOWN };
}

static inline struct value
value_or_mark(enum value_kind kind, uint64_t number)
{
	if (unlikely(number >= NUMBER_NONE))
		return number == NUMBER_NONE ? value_none() : value_unknown();
	return (struct value){ .kind = kind, .number = number };
}

/* NUMBER_NONE and NUMBER_UNKNOWN give "-" and "?". */
static inline struct value
value_number(uint64_t number)
{
	return value_or_mark(VALUE_NUMBER, number);
}

static inline struct value
value_address(uint64_t address)
{
	return (struct value){ .kind = VALUE_ADDRESS, .number = address };
}

/* For a decoder whose addresses never reach the two marks, and which uses those. */
static inline struct value
value_address_or_mark(uint64_t address)
{
	return value_or_mark(VALUE_ADDRESS, address);
}

/* A number of units of 10^-decimals, with all of up to 18 decimals. No number is a mark. */
static inline struct value
value_fixed(int64_t number, unsigned decimals)
{
	return (struct value){ VALUE_SIGNED, decimals, .number = (uint64_t)number };
}

static inline struct value
value_signed(int64_t number)
{
	return value_fixed(number, 0);
}

/* NULL, here and in value_string, gives "?". */
static inline struct value
value_text(struct text text)
{
	if (text.bytes == nullptr)
		return value_unknown();
	return (struct value){ VALUE_TEXT, (uint32_t)text.length, .bytes = text.bytes };
}

static inline struct value
value_string(const char *string)
{
	return string != nullptr ? value_text(text_of(string)) : value_unknown();
}

/* A list that is joined by spaces, such as a command line. */
static inline struct value
value_words(const struct text *words, size_t count)
{
	return count > 0 ? (struct value){ VALUE_WORDS, (uint32_t)count, .words = words } :
			   value_none();
}

/* A list that is joined by semicolons, such as a stack. An item with NULL bytes is unknown. */
static inline struct value
value_list(const struct text *items, size_t count)
{
	return count > 0 ? (struct value){ VALUE_LIST, (uint32_t)count, .words = items } :
			   value_none();
}

/* A stack from a tree. -s keeps only the id, so the tree must not change what that means. */
static inline struct value
value_stack(struct stack_formatter *formatter, uint32_t stack)
{
	return stack != 0 ? (struct value){ VALUE_STACK, stack, .formatter = formatter } :
			    value_none();
}

/* Add the text of a value that is no plain number or address, and a tab. */
void value_add_other(struct buffer *, struct value);

/* Add any value and a tab. */
static ALWAYS_INLINE void
value_add(struct buffer *buffer, struct value value, unsigned address_digits)
{
	if (value.kind != VALUE_NUMBER && value.kind != VALUE_ADDRESS) {
		value_add_other(buffer, value);
		return;
	}

	char *to = buffer_reserve(buffer, DIGITS_LIMIT + 1);

	to = value.kind == VALUE_NUMBER ? put_decimal(to, value.number) :
					  put_address(to, value.number, address_digits);
	*to++ = '\t';
	buffer_commit(buffer, to);
}

/* Turn the tab after the last field into a newline. */
static inline void
value_end_row(struct buffer *buffer)
{
	if (buffer->length > 0)
		buffer->bytes[buffer->length - 1] = '\n';
}
