/*
 * Convert one field of many rows at once. Only the plain spellings are taken: up to 16 decimal
 * digits, or 0x and up to 16 hex digits. Any other field gives NUMBER_UNKNOWN, and is left to the
 * functions of base/number.h.
 */
#pragma once

#include "tsv/read/header.h"

/* Returns whether every row had the field, plainly spelled. */
typedef bool field_parser(
	const struct row rows[], size_t count, const struct field_choice *, uint64_t numbers[]);

/* The fastest ones for this processor. */
field_parser *choose_decimal_parser(void);
field_parser *choose_address_parser(void);
