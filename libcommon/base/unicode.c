#include "base/unicode.h"

constexpr int HIGH_SURROGATES = 0xd800;
constexpr int LOW_SURROGATES = 0xdc00;
constexpr int SURROGATE_BITS = 10;

char *
put_utf8(char *to, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };

	if (code > 0x10ffff)
		code = 0xfffd;

	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*to++ = (char)(leads[more] | code >> 6 * more);
	while (more-- > 0)
		*to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return to;
}

static uint32_t
unit_at(const char *units, size_t index, size_t width)
{
	uint32_t unit = 0;

	for (size_t i = 0; i < width; i++)
		unit |= (uint32_t)(uint8_t)units[index * width + i] << 8 * i;
	return unit;
}

char *
put_wide_string(char *to, const char *units, size_t count, size_t width)
{
	uint32_t code;

	for (size_t i = 0; i < count && (code = unit_at(units, i, width)) != 0; i++) {
		const uint32_t high = code - HIGH_SURROGATES;
		const uint32_t low = (i + 1 < count ? unit_at(units, i + 1, width) : 0) -
			LOW_SURROGATES;

		if ((high | low) >> SURROGATE_BITS == 0) {
			code = 0x10000 + (high << SURROGATE_BITS | low);
			i++;
		}
		to = put_utf8(to, code);
	}
	return to;
}

static bool
starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

size_t
utf8_length(struct text text)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += starts_character(text.bytes[i]);
	return count;
}

struct text
utf8_prefix(struct text text, size_t count)
{
	size_t length = 0;

	while (length < text.length && (!starts_character(text.bytes[length]) || count-- > 0))
		length++;
	return (struct text){ text.bytes, length };
}
