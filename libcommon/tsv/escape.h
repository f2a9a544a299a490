/* Any bytes as valid UTF-8 that no row tool and no terminal takes for anything but text. */
#pragma once

#include "base/buffer.h"

/*
 * Add text as a field, or as an item of a list with the given separator (a tab if there is no
 * list). Empty text becomes "-", so text that is just "-" or "?" is escaped.
 */
void escape_field(struct buffer *, struct text, char separator);

/* Add the text that a field or item spells. A backslash that starts no escape stays. */
void unescape_field(struct buffer *, struct text);

/* For people: escape only what could upset a terminal, and leave backslashes as they are. */
void escape_for_terminal(struct buffer *, struct text);

/* Escape a row for a terminal, but keep its tabs. */
void escape_row_for_terminal(struct buffer *, struct text);
