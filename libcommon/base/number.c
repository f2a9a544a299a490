#include "base/number.h"

enum { IS_DIGIT = 16 };

/* The value of each digit, plus IS_DIGIT. */
/* clang-format off */
static const uint8_t hex_digits[256] = {
	['0'] = IS_DIGIT, 17, 18, 19, 20, 21, 22, 23, 24, 25,
	['A'] = IS_DIGIT + 10, 27, 28, 29, 30, 31,
	['a'] = IS_DIGIT + 10, 27, 28, 29, 30, 31,
};
/* clang-format on */

bool
parse_decimal(struct text text, uint64_t *value)
{
	uint64_t total = 0;

	for (size_t i = 0; i < text.length; i++) {
		const unsigned digit = (uint8_t)text.bytes[i] - (unsigned)'0';

		if (digit > 9 || __builtin_mul_overflow(total, 10, &total) ||
			__builtin_add_overflow(total, digit, &total))
			return false;
	}
	*value = total;
	return text.length > 0;
}

/* Maps hold millions of these, so they are converted without a branch on each digit. */
bool
parse_hex(struct text text, uint64_t *value)
{
	uint64_t total = 0;
	unsigned all = 0;

	while (text.length > 16 && text.bytes[0] == '0')
		text = text_after(text, 1);
	if (text.length == 0 || text.length > 16)
		return false;
	for (size_t i = 0; i < text.length; i++) {
		const unsigned digit = hex_digits[(uint8_t)text.bytes[i]] ^ IS_DIGIT;

		all |= digit;
		total = total << 4 | digit;
	}
	*value = total;
	return !(all & IS_DIGIT);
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
