/*
 * Write the bytes of a trace stream from words on standard input, for tests that need a trace that
 * no sample has. It shares no code with the decoders.
 *
 *	12  an unsigned varint     +12, -12  a signed one     "text  a string
 *	w12 a 32-bit word          q12  a 64-bit word         z12  twelve zero bytes
 *
 * Numbers may be in hex, with 0x.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void
put_varint(uint64_t bits, int length)
{
	const int value_bits = 7 * length;
	const uint64_t prefix = (UINT64_C(1) << length) - 2;
	const uint64_t word = prefix << value_bits | (bits & ((UINT64_C(1) << value_bits) - 1));

	while (length-- > 0)
		putchar_unlocked((uint8_t)(word >> 8 * length));
}

static void
put_unsigned(uint64_t number)
{
	for (int length = 1; length <= 6; length++) {
		if (number >> 7 * length == 0) {
			put_varint(number, length);
			return;
		}
	}
	putchar_unlocked(0xfc);
	for (int shift = 56; shift >= 0; shift -= 8)
		putchar_unlocked((uint8_t)(number >> shift));
}

static void
put_signed(int64_t number)
{
	for (int length = 1; length <= 4; length++) {
		const int64_t half = INT64_C(1) << (7 * length - 1);

		if (number >= -half && number < half) {
			put_varint((uint64_t)number, length);
			return;
		}
	}
	put_varint((uint32_t)number, 5);
}

static void
put_little_endian(uint64_t number, uint64_t size)
{
	for (; size > 0; size--, number >>= 8)
		putchar_unlocked((uint8_t)number);
}

int
main(void)
{
	char word[4096];

	while (scanf("%4095s", word) == 1) {
		const uint64_t rest = strtoull(word + 1, nullptr, 0);

		switch (word[0]) {
		case '+':
		case '-':
			put_signed(strtoll(word, nullptr, 0));
			break;
		case '"':
			put_unsigned(strlen(word + 1));
			(void)fputs(word + 1, stdout);
			break;
		case 'w':
		case 'q':
			put_little_endian(rest, word[0] == 'w' ? 4 : 8);
			break;
		case 'z':
			put_little_endian(0, rest);
			break;
		default:
			put_unsigned(strtoull(word, nullptr, 0));
		}
	}
	return fclose(stdout) != 0;
}
