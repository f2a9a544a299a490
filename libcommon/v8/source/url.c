#include "v8/source/url.h"

#include <ctype.h>

#include "base/number.h"

constexpr unsigned BASE64 = 64;

static void
add_unescaped(struct buffer *to, struct text url)
{
	for (size_t i = 0; i < url.length; i++) {
		uint64_t byte = (uint8_t)url.bytes[i];
		uint64_t escaped;

		if (byte == '%' && i + 2 < url.length &&
			parse_hex((struct text){ url.bytes + i + 1, 2 }, &escaped)) {
			byte = escaped;
			i += 2;
		}
		buffer_add_byte(to, (char)byte);
	}
}

void
v8_add_script_name(struct buffer *to, struct text url)
{
	if (!text_starts(url, "file:///")) {
		buffer_add(to, url);
		return;
	}

	const struct text path = text_after(url, strlen("file://"));
	const bool has_drive = path.length > 3 && text_starts(text_after(path, 2), ":/");
	const size_t start = to->length;

	add_unescaped(to, text_after(path, has_drive));
	for (size_t i = start; has_drive && i < to->length; i++)
		if (to->bytes[i] == '/')
			to->bytes[i] = '\\';
}

static bool
has_scheme(struct text url)
{
	size_t length = 0;

	while (length < url.length &&
		(isalnum((uint8_t)url.bytes[length]) || url.bytes[length] == '-'))
		length++;
	return length > 0 && text_starts(text_after(url, length), ":");
}

/* The length of a path up to and with its last slash or backslash. */
static size_t
folder_length(struct text path)
{
	return path.length - text_after_last(path_base(path), '\\').length;
}

void
v8_add_resolved(struct buffer *to, struct text path, struct text url)
{
	if (has_scheme(url) || text_starts(url, "/")) {
		v8_add_script_name(to, url);
		return;
	}
	path.length = folder_length(path);
	for (;;) {
		if (text_starts(url, "./")) {
			url = text_after(url, strlen("./"));
		} else if (text_starts(url, "../") && path.length > 1 && !text_ends(path, "../") &&
			!text_ends(path, "//")) {
			url = text_after(url, strlen("../"));
			path.length = folder_length((struct text){ path.bytes, path.length - 1 });
		} else {
			break;
		}
	}
	buffer_add(to, path);
	add_unescaped(to, url);
}

unsigned
v8_base64_value(char digit)
{
	const unsigned byte = (uint8_t)digit;

	if (byte - 'A' < 26)
		return byte - 'A';
	if (byte - 'a' < 26)
		return byte - 'a' + 26;
	if (byte - '0' < 10)
		return byte - '0' + 52;
	if (byte == '+')
		return BASE64 - 2;
	return byte == '/' ? BASE64 - 1 : BASE64;
}

void
v8_add_data(struct buffer *to, struct text url)
{
	struct text type;
	unsigned bits = 0;
	unsigned count = 0;

	(void)text_split(&url, ',', &type);
	if (!text_ends(type, ";base64")) {
		add_unescaped(to, url);
		return;
	}
	for (size_t i = 0; i < url.length && v8_base64_value(url.bytes[i]) < BASE64; i++) {
		bits = bits << 6 | v8_base64_value(url.bytes[i]);
		count += 6;
		if (count >= 8) {
			count -= 8;
			buffer_add_byte(to, (char)(bits >> count));
		}
	}
}
