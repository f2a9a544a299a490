#include "tsv/escape.h"

#include "base/number.h"

constexpr int LONGEST_ESCAPE = 4;

static const char letters[] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\' };

/*
 * The length of the well-formed UTF-8 sequence of two or more bytes that starts the text, or 0.
 * U+0080 to U+009F do not count: terminals act on them.
 */
static size_t
printable_sequence(const uint8_t *bytes, size_t left)
{
	static const uint32_t lowest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	const size_t length = (size_t)__builtin_clzg(~((uint32_t)bytes[0] << 24));

	if (length < 2 || length > 4 || length > left)
		return 0;

	uint32_t code = bytes[0] & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}

	const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;

	return code >= lowest[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

static char *
put_escape(char *to, uint8_t byte)
{
	*to++ = '\\';
	if (byte < sizeof(letters) && letters[byte] != '\0') {
		*to++ = letters[byte];
		return to;
	}
	*to++ = 'x';
	*to++ = "0123456789abcdef"[byte >> 4];
	*to++ = "0123456789abcdef"[byte & 15];
	return to;
}

/* Whether eight bytes are all printable ASCII, and none is one of the two that are special. */
static bool
is_plain_word(uint64_t word, uint8_t special, uint8_t other_special)
{
	const uint64_t outside = word | (word + EACH_BYTE(1)) | (word - EACH_BYTE(' '));
	const uint64_t matches = ((word ^ EACH_BYTE(special)) - EACH_BYTE(1)) |
		((word ^ EACH_BYTE(other_special)) - EACH_BYTE(1));

	return ((outside | matches) & EACH_BYTE(0x80)) == 0;
}

static char *
put_escaped(char *to, struct text text, uint8_t special, uint8_t other_special)
{
	const uint8_t *const bytes = (const uint8_t *)text.bytes;

	for (size_t i = 0; i < text.length;) {
		const size_t left = text.length - i;
		size_t plain;

		if (left >= 8 && is_plain_word(load_le64(bytes + i), special, other_special)) {
			memcpy(to, bytes + i, 8);
			to += 8;
			i += 8;
		} else if (bytes[i] >= ' ' && bytes[i] < 0x7f && bytes[i] != special &&
			bytes[i] != other_special) {
			*to++ = (char)bytes[i++];
		} else if ((plain = printable_sequence(bytes + i, left)) > 0) {
			to = mempcpy(to, bytes + i, plain);
			i += plain;
		} else {
			to = put_escape(to, bytes[i++]);
		}
	}
	return to;
}

void
escape_field(struct buffer *buffer, struct text text, char separator)
{
	char *to = buffer_reserve(buffer, LONGEST_ESCAPE * text.length + 1);

	if (text.length == 0) {
		*to++ = '-';
	} else if (text.bytes[0] == '"' || text_is(text, "-") || text_is(text, "?")) {
		to = put_escape(to, (uint8_t)text.bytes[0]);
		text = text_after(text, 1);
	}
	buffer_commit(buffer, put_escaped(to, text, '\\', (uint8_t)separator));
}

/* Add the byte that the text after a backslash stands for, and return the rest of the text. */
static struct text
take_escape(struct buffer *buffer, struct text text)
{
	const bool has_letter = text.length > 0 && text.bytes[0] != '\0';
	const char *const letter = has_letter ? memchr(letters, text.bytes[0], sizeof(letters)) :
						nullptr;
	uint64_t code;

	if (text.length >= 3 && text.bytes[0] == 'x' &&
		parse_hex((struct text){ text.bytes + 1, 2 }, &code)) {
		buffer_add_byte(buffer, (char)code);
		return text_after(text, 3);
	}
	buffer_add_byte(buffer, (char)(letter != nullptr ? letter - letters : '\\'));
	return text_after(text, letter != nullptr);
}

void
unescape_field(struct buffer *buffer, struct text field)
{
	struct text plain;

	while (text_split(&field, '\\', &plain)) {
		buffer_add(buffer, plain);
		if (field.bytes != nullptr)
			field = take_escape(buffer, field);
	}
}

void
escape_for_terminal(struct buffer *buffer, struct text text)
{
	char *const to = buffer_reserve(buffer, LONGEST_ESCAPE * text.length);

	buffer_commit(buffer, put_escaped(to, text, '\0', '\0'));
}

void
escape_row_for_terminal(struct buffer *buffer, struct text row)
{
	struct text field;

	while (text_split(&row, '\t', &field)) {
		escape_for_terminal(buffer, field);
		if (row.bytes != nullptr)
			buffer_add_byte(buffer, '\t');
	}
}
