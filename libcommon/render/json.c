#include "render/json.h"

#include <ctype.h>

#include "tsv/escape.h"

void
json_add_field(struct buffer *json, struct text field)
{
	AUTO_BUFFER struct buffer plain = {};
	AUTO_BUFFER struct buffer printable = {};

	unescape_field(&plain, field);
	escape_for_terminal(&printable, buffer_text(&plain));
	buffer_add_byte(json, '"');
	for (size_t i = 0; i < printable.length; i++) {
		if (printable.bytes[i] == '"' || printable.bytes[i] == '\\')
			buffer_add_byte(json, '\\');
		buffer_add_byte(json, printable.bytes[i]);
	}
	buffer_add_byte(json, '"');
}

static size_t
leading_digits(struct text text)
{
	size_t count = 0;

	while (count < text.length && isdigit((unsigned char)text.bytes[count]))
		count++;
	return count;
}

bool
json_is_number(struct text text)
{
	text = text_after(text, text_starts(text, "-"));

	const size_t whole = leading_digits(text);
	const struct text rest = text_after(text, whole);

	if (whole == 0 || (whole > 1 && text.bytes[0] == '0'))
		return false;
	return rest.length == 0 ||
		(rest.length > 1 && rest.bytes[0] == '.' &&
			leading_digits(text_after(rest, 1)) == rest.length - 1);
}
