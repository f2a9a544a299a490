/* Numbers into text. Each function returns the end of its digits, and may write 7 bytes more. */
#pragma once

#include "base/bytes.h"
#include "base/compiler.h"

constexpr size_t DIGITS_LIMIT = 20;

/* The eight decimal digits of a number below 10^8, one to a byte, the first in the lowest. */
static ALWAYS_INLINE uint64_t
eight_digits(uint64_t number)
{
	const uint64_t fours = number / 10000 | number % 10000 << 32;
	const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	const uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

static ALWAYS_INLINE char *
put_leading_digits(char *to, uint64_t number)
{
	const uint64_t digits = eight_digits(number);
	const int zeros = __builtin_ctzg(digits | UINT64_C(1) << 56) / 8;

	store_le64(to, (digits | EACH_BYTE('0')) >> 8 * zeros);
	return to + 8 - zeros;
}

static ALWAYS_INLINE char *
put_eight_digits(char *to, uint64_t number)
{
	store_le64(to, eight_digits(number) | EACH_BYTE('0'));
	return to + 8;
}

static inline char *
put_decimal(char *to, uint64_t number)
{
	const uint64_t group = 100000000;

	if (number < group)
		return put_leading_digits(to, number);
	if (number < group * group)
		to = put_leading_digits(to, number / group);
	else
		to = put_eight_digits(
			put_leading_digits(to, number / group / group), number / group % group);
	return put_eight_digits(to, number % group);
}

static ALWAYS_INLINE uint64_t
eight_hex_digits(uint32_t number)
{
	uint64_t word = ((uint64_t)number << 16 | number) & 0x0000ffff0000ffff;

	word = (word << 8 | word) & 0x00ff00ff00ff00ff;
	word = (word << 4 | word) & EACH_BYTE(15);
	word += EACH_BYTE('0') + ((word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1)) * ('a' - '0' - 10);
	return __builtin_bswap64(word);
}

/* 0x and 8 or 16 digits. An address that does not fit in 8 gets 16. */
static inline char *
put_address(char *to, uint64_t address, unsigned digits)
{
	*to++ = '0';
	*to++ = 'x';
	if (digits > 8 || address > UINT32_MAX) {
		store_le64(to, eight_hex_digits((uint32_t)(address >> 32)));
		to += 8;
	}
	store_le64(to, eight_hex_digits((uint32_t)address));
	return to + 8;
}
