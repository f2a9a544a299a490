#include "base/number.h"

#include "base/compiler.h"

/* clang-format off */
const uint8_t hex_digits[256] = {
	['0'] = HEX_BASE, 17, 18, 19, 20, 21, 22, 23, 24, 25,
	['A'] = HEX_BASE + 10, 27, 28, 29, 30, 31,
	['a'] = HEX_BASE + 10, 27, 28, 29, 30, 31,
};
/* clang-format on */

bool
parse_decimal(struct text text, uint64_t *value)
{
	uint64_t total = 0;

	for (size_t i = 0; i < text.length; i++) {
		const unsigned digit = (uint8_t)text.bytes[i] - (unsigned)'0';

		if (digit > 9 || ckd_mul(&total, total, 10) || ckd_add(&total, total, digit))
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
		const unsigned digit = hex_digit_value(text.bytes[i]);

		all |= digit;
		total = total << 4 | digit;
	}
	*value = total;
	return !(all & HEX_BASE);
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

/* A number that may have a fraction of up to so many digits, times 10^digits. */
static bool
parse_scaled(struct text text, unsigned digits, uint64_t *value)
{
	struct text whole = {};
	uint64_t fraction = 0;

	*value = 0;
	(void)text_split(&text, '.', &whole);
	if ((whole.length > 0 || text.bytes == nullptr) && !parse_decimal(whole, value))
		return false;
	if (text.bytes != nullptr && (text.length > digits || !parse_decimal(text, &fraction)))
		return false;
	for (size_t digit = 0; digit < digits; digit++) {
		if (ckd_mul(value, *value, 10))
			return false;
		fraction *= digit < text.length ? 1 : 10;
	}
	return !ckd_add(value, *value, fraction);
}

bool
parse_duration(struct text text, const char *usual_unit, uint64_t *microseconds)
{
	static const struct {
		const char *name;
		unsigned digits;
	} units[] = { { "us", 0 }, { "ms", 3 }, { "s", 6 } };
	const struct text with_unit = text_ends(text, "s") ? text : text_of(usual_unit);
	size_t unit = 0;

	while (!text_ends(with_unit, units[unit].name))
		unit++;
	if (text_ends(text, "s"))
		text.length -= strlen(units[unit].name);
	return parse_scaled(text_trim(text), units[unit].digits, microseconds);
}
