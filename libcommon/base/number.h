/* Numbers from text, and the two marks that stand where a record has no number. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"
#include "base/text.h"

constexpr uint64_t NUMBER_UNKNOWN = UINT64_MAX;  /* printed as ? */
constexpr uint64_t NUMBER_NONE = UINT64_MAX - 1; /* printed as - */

static inline uint64_t
min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t
max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

constexpr int HEX_BASE = 16;

/* The value of each digit, plus HEX_BASE. */
extern const uint8_t hex_digits[256];

/* HEX_BASE for a byte that is no digit. */
static inline unsigned
hex_digit_value(char byte)
{
	return hex_digits[(uint8_t)byte] ^ (unsigned)HEX_BASE;
}

/* Digits and nothing else. These fail on empty text and past 64 bits. */
[[nodiscard]] bool parse_decimal(struct text, uint64_t *value);
[[nodiscard]] bool parse_hex(struct text, uint64_t *value);

/* Hex as people write it: 0x or not, either case, spaces around it, WinDbg's backtick inside. */
[[nodiscard]] bool parse_address(struct text, uint64_t *value);

/* A number that may have a fraction and a unit: "us", "ms" or "s", or else the usual one. */
[[nodiscard]] bool parse_duration(struct text, const char *usual_unit, uint64_t *microseconds);

static inline bool
has_hex_prefix(struct text text)
{
	return text.length > 2 && text.bytes[0] == '0' && (text.bytes[1] | 0x20) == 'x';
}
