/* The comma-separated fields of a record: numbers, addresses, and text in each era's escapes. */
#pragma once

#include "v8/dialect.h"

/* These take one field off the front. They return false if it is missing or of another kind. */
[[nodiscard]] bool v8_take_number(struct text *rest, uint64_t *number);
[[nodiscard]] bool v8_take_address(struct text *rest, uint64_t *address);

/* A number below 0 stands for none, and gives NUMBER_NONE. */
[[nodiscard]] bool v8_take_number_or_none(struct text *rest, uint64_t *number);

/* Still quoted or escaped. A quoted field may hold commas. */
[[nodiscard]] bool v8_take_text(const struct v8_dialect *, struct text *rest, struct text *field);

[[nodiscard]] bool v8_parse_address(struct text field, uint64_t *address);

enum v8_text_kind {
	V8_TEXT_PLAIN,
	V8_TEXT_REGEXP, /* the only kind that was escaped inside quotes */
	V8_TEXT_UTF8,   /* each escape is a byte, rather than a character */
};

/* Add a field as UTF-8, without its quotes and escapes. */
void v8_add_text(struct buffer *, const struct v8_dialect *, struct text field, enum v8_text_kind);
