/* The sections of a libgcj dump's summary, which is the file of a space. */
#pragma once

#include "heap/space.h"

struct gcj_section {
	struct text lines; /* whole ones; if the section is cut, up to the end of the file */
	bool is_whole;
};

bool gcj_summary_recognises(struct text content);

/* Report it if the summary ends before its block map does, or inside its free map. */
void gcj_summary_check_end(struct heap_space *);

/* Find "address", "object" or "block". Returns false if the summary does not have it. */
bool gcj_summary_section(const struct heap_space *, const char *name, struct gcj_section *);

/* Report a line, given its first byte. */
void gcj_summary_reject(struct heap_space *, const char *line, const char *section_name);

/*
 * These take a label and its number from the front of some whole lines. There are millions of
 * those, and the newline at their end saves a test at each digit.
 */
static ALWAYS_INLINE bool
gcj_take_decimal(struct text *rest, const char *label, uint64_t *number)
{
	if (!text_starts(*rest, label))
		return false;

	const char *const digits = rest->bytes + strlen(label);
	size_t count = 0;
	uint64_t total = 0;

	for (unsigned digit; (digit = (uint8_t)digits[count] - (unsigned)'0') <= 9; count++)
		total = total * 10 + digit;
	*number = total;
	*rest = text_after(*rest, strlen(label) + count);
	return count >= 1 && count <= 18;
}

/* As %#lx prints it: zero has no 0x. */
static ALWAYS_INLINE bool
gcj_take_hex(struct text *rest, const char *label, uint64_t *number)
{
	if (!text_starts(*rest, label) || rest->bytes[strlen(label)] != '0')
		return false;

	const bool has_prefix = rest->bytes[strlen(label) + 1] == 'x';
	const char *const digits = rest->bytes + strlen(label) + (has_prefix ? 2 : 0);
	size_t count = 0;
	uint64_t total = 0;

	for (unsigned digit; (digit = hex_digit_value(digits[count])) < HEX_BASE; count++)
		total = total << 4 | digit;
	*number = total;
	*rest = text_after(*rest, (size_t)(digits + count - rest->bytes));
	return count >= 1 && count <= 16;
}

/* Move past the next newline. Returns false if more than blanks came before it. */
static ALWAYS_INLINE bool
gcj_take_line_end(struct text *rest)
{
	struct text left;

	if (likely(rest->bytes[0] == '\n')) {
		*rest = text_after(*rest, 1);
		return true;
	}
	return text_split(rest, '\n', &left) && text_trim(left).length == 0;
}
