/* Unaligned loads and stores in a stated byte order, and short copies. */
#pragma once

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/*
 * Buffers and cursors keep this many spare bytes after their data, so that hot loops can load and
 * store whole words and vectors without testing for the end.
 */
constexpr size_t SLACK = 64;

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint32_t
load_le32(const void *from)
{
	uint32_t word;

	memcpy(&word, from, sizeof(word));
	return le32toh(word);
}

static inline uint64_t
load_le64(const void *from)
{
	uint64_t word;

	memcpy(&word, from, sizeof(word));
	return le64toh(word);
}

static inline uint64_t
load_be64(const void *from)
{
	return __builtin_bswap64(load_le64(from));
}

static inline void
store_le32(void *to, uint32_t word)
{
	word = htole32(word);
	memcpy(to, &word, sizeof(word));
}

static inline void
store_le64(void *to, uint64_t word)
{
	word = htole64(word);
	memcpy(to, &word, sizeof(word));
}

/*
 * memcpy for text that is mostly no longer than usual_length, a constant of at most SLACK. Both
 * sides must be followed by SLACK. Returns the end of the copy.
 */
static inline char *
copy_short(char *to, const char *from, size_t length, size_t usual_length)
{
	memcpy(to, from, usual_length);
	for (size_t done = usual_length; __builtin_expect(done < length, 0); done += SLACK)
		memcpy(to + done, from + done, SLACK);
	return to + length;
}
