#include "base/text.h"

#include <strings.h>

bool
text_equal_in_any_case(struct text a, struct text b)
{
	return a.length == b.length && strncasecmp(a.bytes, b.bytes, a.length) == 0;
}

int
text_compare(struct text a, struct text b)
{
	const size_t shared = a.length < b.length ? a.length : b.length;
	const int order = shared == 0 ? 0 : memcmp(a.bytes, b.bytes, shared);

	return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

struct text
text_trim(struct text text)
{
	while (text.length > 0 && is_blank(text.bytes[0]))
		text = text_after(text, 1);
	while (text.length > 0 && is_blank(text.bytes[text.length - 1]))
		text.length--;
	return text;
}

struct text
text_skip_bom(struct text text)
{
	return text_starts(text, "\xef\xbb\xbf") ? text_after(text, 3) : text;
}

bool
text_split(struct text *rest, char separator, struct text *item)
{
	if (rest->bytes == nullptr)
		return false;

	const char *const found = memchr(rest->bytes, separator, rest->length);

	*item = *rest;
	if (found == nullptr) {
		*rest = (struct text){ nullptr, 0 };
	} else {
		item->length = (size_t)(found - rest->bytes);
		*rest = text_after(*rest, item->length + 1);
	}
	return true;
}

struct text
text_after_last(struct text text, char byte)
{
	const char *const at = text.length > 0 ? memrchr(text.bytes, byte, text.length) : nullptr;

	return at != nullptr ? text_after(text, (size_t)(at + 1 - text.bytes)) : text;
}
