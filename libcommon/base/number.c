#include "base/number.h"

/* The value of a digit in any base up to 16, or 16. */
static unsigned
digit_value(char digit)
{
	const unsigned decimal = (unsigned char)digit - (unsigned)'0';
	const unsigned letter = ((unsigned char)digit | 0x20U) - (unsigned)'a';

	if (decimal < 10)
		return decimal;
	return letter < 6 ? 10 + letter : 16;
}

static inline bool
parse_digits(struct text text, unsigned base, uint64_t *value)
{
	uint64_t total = 0;

	for (size_t i = 0; i < text.length; i++) {
		const unsigned digit = digit_value(text.bytes[i]);

		if (digit >= base || __builtin_mul_overflow(total, base, &total) ||
			__builtin_add_overflow(total, digit, &total))
			return false;
	}
	*value = total;
	return text.length > 0;
}

bool
parse_decimal(struct text text, uint64_t *value)
{
	return parse_digits(text, 10, value);
}

bool
parse_hex(struct text text, uint64_t *value)
{
	return parse_digits(text, 16, value);
}

bool
parse_address(struct text text, uint64_t *value)
{
	uint64_t high;

	text = text_trim(text);
	if (has_hex_prefix(text))
		text = text_after(text, 2);
	if (text.length < 10 || text.bytes[text.length - 9] != '`')
		return parse_hex(text, value);

	/* WinDbg puts a backtick before the low 32 bits. */
	if (!parse_hex((struct text){ text.bytes, text.length - 9 }, &high) || high > UINT32_MAX ||
		!parse_hex(text_after(text, text.length - 8), value))
		return false;
	*value |= high << 32;
	return true;
}
