/* The inner loop of the row reader: find every tab and newline in a block of text. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Both lists need room for one element per byte, and this many more. */
constexpr size_t SEPARATORS_SPARE = 64;

/*
 * List the offsets of the tabs and newlines in field_ends, and in row_ends the places of the
 * newlines in that list. Returns the number of newlines. The text must be followed by SLACK.
 */
typedef size_t separator_finder(
	const char *text, size_t length, uint32_t *field_ends, uint32_t *row_ends);

/* The fastest one for this processor. */
separator_finder *choose_separator_finder(void);
