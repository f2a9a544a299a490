#include "v8/fields.h"

#include <ctype.h>

#include "base/unicode.h"

bool
v8_parse_address(struct text field, uint64_t *address)
{
	if (likely(has_hex_prefix(field)))
		return parse_hex(text_after(field, 2), address);
	*address = 0;
	return text_is(field, "0") || text_is(field, "(nil)");
}

bool
v8_take_number(struct text *rest, uint64_t *number)
{
	struct text field;

	return text_split(rest, ',', &field) && parse_decimal(field, number);
}

bool
v8_take_address(struct text *rest, uint64_t *address)
{
	struct text field;

	return text_split(rest, ',', &field) && v8_parse_address(field, address);
}

bool
v8_take_number_or_none(struct text *rest, uint64_t *number)
{
	if (!text_starts(*rest, "-"))
		return v8_take_number(rest, number);
	*rest = text_after(*rest, 1);

	const bool is_number = v8_take_number(rest, number);

	*number = NUMBER_NONE;
	return is_number;
}

bool
v8_take_text(const struct v8_dialect *dialect, struct text *rest, struct text *field)
{
	if (dialect->quoting != V8_QUOTED || !text_starts(*rest, "\""))
		return text_split(rest, ',', field);

	const char *const closing = text_find(text_after(*rest, 1), "\",");

	*field = (struct text){ rest->bytes,
		closing != nullptr ? (size_t)(closing + 1 - rest->bytes) : rest->length };
	*rest = closing != nullptr ? text_after(*rest, field->length + 1) : (struct text){};
	return true;
}

static void
add_character(struct buffer *text, uint64_t code)
{
	buffer_commit(text, put_utf8(buffer_reserve(text, UTF8_LIMIT), (uint32_t)code));
}

/* Take a lead such as "\x" and so many hex digits off the front, if they are there. */
static bool
take_coded(struct text *rest, const char *lead, size_t digits, uint64_t *code)
{
	const size_t skipped = strlen(lead);

	if (rest->length < skipped + digits || !text_starts(*rest, lead) ||
		!parse_hex((struct text){ rest->bytes + skipped, digits }, code))
		return false;
	*rest = text_after(*rest, skipped + digits);
	return true;
}

static uint64_t
join_surrogates(uint64_t unit, struct text *rest)
{
	struct text after = *rest;
	uint64_t low;

	if (!take_coded(&after, "\\u", 4, &low) ||
		!is_surrogate_pair((uint32_t)unit, (uint32_t)low))
		return unit;
	*rest = after;
	return join_surrogate_pair((uint32_t)unit, (uint32_t)low);
}

/*
 * V8 6.4 to 6.9 leave a backslash as it is. But they escape no printable ASCII other than the
 * comma, and a Windows path holds no control characters.
 */
static bool
is_bare_backslash(struct text rest, bool is_in_windows_path)
{
	uint64_t code;

	if (take_coded(&rest, "\\xffffff", 2, &code))
		return false;
	if (take_coded(&rest, "\\x", 2, &code))
		return (code != ',' && code >= ' ' && code <= '~') ||
			(is_in_windows_path && code != ',' && code < 0xa0);
	if (take_coded(&rest, "\\u", 4, &code))
		return is_in_windows_path && code <= 0xff;
	return is_in_windows_path;
}

/* Whether a backslash ends the "C:\" of a drive, or starts the "\\" of a server. */
static bool
starts_windows_path(struct text before, struct text rest)
{
	const bool has_drive = before.length >= 2 && text_ends(before, ":") &&
		isalpha((uint8_t)before.bytes[before.length - 2]);

	before.length -= has_drive ? 2 : 0;
	return (has_drive || text_starts(rest, "\\\\")) &&
		(before.length == 0 || text_ends(before, " ") || text_ends(before, "<"));
}

/* The text starts with a backslash. One that starts no escape stands for itself. */
static void
add_escape(struct buffer *text, const struct v8_dialect *dialect, struct text *rest,
	enum v8_text_kind kind)
{
	const bool is_quoted = dialect->quoting == V8_QUOTED;
	const bool is_early = !is_quoted && !v8_is_since(dialect, V8_VERSION(7, 0));
	uint64_t code;

	if ((is_early && take_coded(rest, "\\xffffff", 2, &code)) ||
		take_coded(rest, "\\x", 2, &code)) {
		if (kind == V8_TEXT_UTF8)
			buffer_add_byte(text, (char)code);
		else
			add_character(text, code);
	} else if (take_coded(rest, "\\u", 4, &code)) {
		add_character(text, join_surrogates(code, rest));
	} else if (text_starts(*rest, is_quoted ? "\\," : "\\n")) {
		buffer_add_byte(text, is_quoted ? ',' : '\n');
		*rest = text_after(*rest, 2);
	} else {
		buffer_add_byte(text, '\\');
		*rest = text_after(*rest, !is_early && text_starts(*rest, "\\\\") ? 2 : 1);
	}
}

/* Add the text before a byte. Returns false if there is no such byte. */
static bool
add_until(struct buffer *text, struct text *rest, char byte)
{
	const char *const found = rest->length > 0 ? memchr(rest->bytes, byte, rest->length) :
						     nullptr;
	const size_t length = found != nullptr ? (size_t)(found - rest->bytes) : rest->length;

	buffer_add(text, (struct text){ rest->bytes, length });
	*rest = text_after(*rest, length);
	return found != nullptr;
}

static void
add_escaped(struct buffer *text, const struct v8_dialect *dialect, struct text rest,
	enum v8_text_kind kind)
{
	const char *const start = rest.bytes;
	const bool is_early = dialect->quoting != V8_QUOTED &&
		!v8_is_since(dialect, V8_VERSION(7, 0));
	bool is_in_windows_path = false;

	while (add_until(text, &rest, '\\')) {
		is_in_windows_path |= is_early &&
			starts_windows_path(
				(struct text){ start, (size_t)(rest.bytes - start) }, rest);
		if (is_early && is_bare_backslash(rest, is_in_windows_path)) {
			buffer_add_byte(text, '\\');
			rest = text_after(rest, 1);
		} else {
			add_escape(text, dialect, &rest, kind);
		}
	}
}

/* Later versions double a quote, and those of 2010 do not. */
static void
add_quoted_regexp(struct buffer *text, const struct v8_dialect *dialect, struct text rest)
{
	for (const char *pair; (pair = text_find(rest, "\"\"")) != nullptr;) {
		const size_t length = (size_t)(pair + 1 - rest.bytes);

		add_escaped(text, dialect, (struct text){ rest.bytes, length }, V8_TEXT_REGEXP);
		rest = text_after(rest, length + 1);
	}
	add_escaped(text, dialect, rest, V8_TEXT_REGEXP);
}

void
v8_add_text(struct buffer *text, const struct v8_dialect *dialect, struct text field,
	enum v8_text_kind kind)
{
	if (dialect->quoting != V8_QUOTED) {
		add_escaped(text, dialect, field, kind);
		return;
	}
	if (text_starts(field, "\"")) {
		field = text_after(field, 1);
		field.length -= text_ends(field, "\"");
	}
	if (kind == V8_TEXT_REGEXP) {
		add_quoted_regexp(text, dialect, field);
		return;
	}
	while (dialect->is_from_2008 && add_until(text, &field, '\\')) {
		if (!text_starts(field, "\\\""))
			buffer_add_byte(text, '\\');
		field = text_after(field, 1);
	}
	buffer_add(text, field);
}
