#include "v8/source/text.h"

constexpr char OTHER_UNIT = (char)0x80;

void
v8_text_read(struct v8_text *text, struct text utf8)
{
	char *const start = buffer_reserve(&text->units, 2 * utf8.length);
	char *to = start;

	vec_push(&text->line_starts, 0);
	for (size_t i = 0; i < utf8.length; i++) {
		const uint8_t byte = (uint8_t)utf8.bytes[i];

		if (likely(byte > '\r' && byte < 0x80)) {
			*to++ = (char)byte;
			continue;
		}

		const struct text rest = text_after(utf8, i);

		/* A character of four bytes is two units. */
		if (byte >= 0xf0)
			*to++ = OTHER_UNIT;
		if (byte < 0x80 || byte >= 0xc0)
			*to++ = (char)(byte < 0x80 ? byte : 0x80);
		if (byte == '\n' || (byte == '\r' && !text_starts(rest, "\r\n")) ||
			text_starts(rest, "\u2028") || text_starts(rest, "\u2029"))
			vec_push(&text->line_starts, (uint32_t)(to - start));
	}
	buffer_commit(&text->units, to);
}

void
v8_text_free(struct v8_text *text)
{
	buffer_free(&text->units);
	free(text->line_starts.at);
	*text = (struct v8_text){};
}

static struct text
without_mark(const struct v8_text *text)
{
	const struct text units = buffer_text(&text->units);

	return text_after(units, units.length > 0 && units.bytes[0] == OTHER_UNIT);
}

bool
v8_text_equal(const struct v8_text *a, const struct v8_text *b)
{
	return text_equal(without_mark(a), without_mark(b));
}

struct text
v8_text_line(const struct v8_text *text, uint64_t line)
{
	if (line >= text->line_starts.count)
		return (struct text){};

	const size_t start = text->line_starts.at[line];
	const size_t end = line + 1 < text->line_starts.count ? text->line_starts.at[line + 1] :
								text->units.length;

	return (struct text){ text->units.bytes + start, end - start };
}

uint32_t
v8_text_line_of(const struct v8_text *text, uint32_t offset)
{
	size_t low = 0;

	for (size_t count = text->line_starts.count; count > 1; count -= count / 2)
		low += text->line_starts.at[low + count / 2] <= offset ? count / 2 : 0;
	return (uint32_t)low;
}

bool
v8_text_has_boundary(const struct v8_text *text, uint64_t line, uint64_t column)
{
	const struct text units = v8_text_line(text, line);

	if (units.bytes == nullptr || column > units.length)
		return false;
	return column == 0 || column == units.length || !v8_is_word_unit(units.bytes[column]) ||
		!v8_is_word_unit(units.bytes[column - 1]);
}
