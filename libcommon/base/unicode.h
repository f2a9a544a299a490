/* Characters into UTF-8, which is the only encoding that rows and terminals get. */
#pragma once

#include <stdint.h>

#include "base/text.h"

constexpr size_t UTF8_LIMIT = 4; /* bytes of one character */

/*
 * These return the end of what they wrote. A lone surrogate gets its three bytes, which a row shows
 * as escapes; a number past U+10FFFF becomes U+FFFD.
 */
char *put_utf8(char *to, uint32_t code);

/* Up to count little-endian units of UTF-16 or UTF-32, of width 2 or 4, as far as the first 0. */
char *put_wide_string(char *to, const char *units, size_t count, size_t width);

/* Whether two units of UTF-16 are the halves of one character, and that character. */
static inline bool
is_surrogate_pair(uint32_t high, uint32_t low)
{
	return high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10;
}

static inline uint32_t
join_surrogate_pair(uint32_t high, uint32_t low)
{
	return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

/* How many cells of a terminal valid UTF-8 fills. */
size_t utf8_width(struct text);

/* As much of its start as fits in so many cells. */
struct text utf8_prefix(struct text, size_t cells);
