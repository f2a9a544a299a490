/* A run of bytes that someone else owns. It may hold NULs and need not end in one. */
#pragma once

#include <stddef.h>
#include <string.h>

struct text {
	const char *bytes;
	size_t length;
};

/* For initializers, and for "%.*s". */
/* clang-format off */
#define TEXT_LITERAL(literal) { literal, sizeof(literal) - 1 }
/* clang-format on */
#define TEXT_FORMAT(text) (int)(text).length, (text).bytes

static inline struct text
text_of(const char *string)
{
	return (struct text){ string, strlen(string) };
}

static inline struct text
text_after(struct text text, size_t skipped)
{
	return (struct text){ text.bytes + skipped, text.length - skipped };
}

static inline bool
text_equal(struct text a, struct text b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline bool
text_is(struct text text, const char *string)
{
	return text_equal(text, text_of(string));
}

static inline bool
text_starts(struct text text, const char *prefix)
{
	const size_t length = strlen(prefix);

	return text.length >= length && memcmp(text.bytes, prefix, length) == 0;
}

static inline bool
text_ends(struct text text, const char *suffix)
{
	const size_t length = strlen(suffix);

	return text.length >= length &&
		memcmp(text.bytes + text.length - length, suffix, length) == 0;
}

static inline bool
text_has(struct text text, char byte)
{
	return text.length > 0 && memchr(text.bytes, byte, text.length) != nullptr;
}

/* Where a string first occurs in the text, or NULL. */
static inline const char *
text_find(struct text text, const char *string)
{
	return memmem(text.bytes, text.length, string, strlen(string));
}

static inline bool
is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

/* For ASCII letters. */
bool text_equal_in_any_case(struct text a, struct text b);

/* Byte order, as in LC_ALL=C sort. */
int text_compare(struct text a, struct text b);

/* Without the blanks at either end. */
struct text text_trim(struct text);

/* Without the byte order mark that Windows programs put before UTF-8. */
struct text text_skip_bom(struct text);

/*
 * Move the part of *rest before the next separator to *item. Returns false once the last item has
 * been taken; n separators make n + 1 items.
 */
bool text_split(struct text *rest, char separator, struct text *item);

/* What follows the last such byte, or all of the text if it has none. */
struct text text_after_last(struct text, char byte);

static inline struct text
path_base(struct text path)
{
	return text_after_last(path, '/');
}
