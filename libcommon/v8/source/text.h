/* A script's text, in the units by which V8 and source maps count. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

/* All zeros is a text that is not known. Lines and columns count from 0. */
struct v8_text {
	struct buffer units; /* a byte for each unit of UTF-16, and 0x80 for all but ASCII */
	VEC(uint32_t) line_starts;
};

void v8_text_read(struct v8_text *, struct text utf8);
void v8_text_free(struct v8_text *);

/* But for a byte order mark. */
bool v8_text_equal(const struct v8_text *, const struct v8_text *);

/* With its line end. NULL bytes past the last. */
struct text v8_text_line(const struct v8_text *, uint64_t line);

/* The line of an offset, in a text that is known. */
uint32_t v8_text_line_of(const struct v8_text *, uint32_t offset);

/* Whether a token could start there: it is in the text, and not inside a word. */
bool v8_text_has_boundary(const struct v8_text *, uint64_t line, uint64_t column);

static inline bool
v8_text_is_known(const struct v8_text *text)
{
	return text->line_starts.count > 0;
}

static inline bool
v8_is_word_unit(char unit)
{
	const uint8_t byte = (uint8_t)unit;

	return (byte | 0x20U) - 'a' < 26 || byte - (unsigned)'0' < 10 || byte == '_' || byte == '$';
}
