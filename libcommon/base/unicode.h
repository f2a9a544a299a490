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

/* How many characters there are in valid UTF-8. */
size_t utf8_length(struct text);

/* Its first so many. */
struct text utf8_prefix(struct text, size_t count);
