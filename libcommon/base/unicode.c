#include "base/unicode.h"

#include <locale.h>
#include <wchar.h>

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
		const uint32_t next = i + 1 < count ? unit_at(units, i + 1, width) : 0;

		if (is_surrogate_pair(code, next)) {
			code = join_surrogate_pair(code, next);
			i++;
		}
		to = put_utf8(to, code);
	}
	return to;
}

/* The cells of the first character, and its bytes. The program's own locale stays "C". */
static size_t
first_width(struct text text, size_t *length)
{
	static locale_t utf8;
	wchar_t character;

	*length = 1;
	if ((uint8_t)text.bytes[0] < 0x80)
		return 1;
	if (utf8 == (locale_t)0)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

	const locale_t earlier = uselocale(utf8);
	const size_t taken = mbrtowc(&character, text.bytes, text.length, &(mbstate_t){});
	const int width = taken <= text.length ? wcwidth(character) :
						 (text.bytes[0] & 0xc0) != 0x80;

	(void)uselocale(earlier);
	if (taken <= text.length)
		*length = taken;
	return width >= 0 ? (size_t)width : 1;
}

size_t
utf8_width(struct text text)
{
	size_t cells = 0;

	for (size_t length; text.length > 0; text = text_after(text, length))
		cells += first_width(text, &length);
	return cells;
}

struct text
utf8_prefix(struct text text, size_t cells)
{
	size_t taken = 0;

	for (size_t length, width; taken < text.length &&
		(width = first_width(text_after(text, taken), &length)) <= cells;
		taken += length)
		cells -= width;
	return (struct text){ text.bytes, taken };
}
