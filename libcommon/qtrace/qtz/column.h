/* A column of a section: LEB128 numbers, or bytes. It is written as a struct buffer. */
#pragma once

#include "base/buffer.h"

constexpr size_t QTZ_NUMBER_LIMIT = 10; /* bytes */

/* A failure sticks, and the reads after it give zeros. */
struct qtz_column {
	const uint8_t *at;
	const uint8_t *end;
	bool has_failed;
};

/* A difference modulo 2^64 as a number that is small if it is near 0, and back. */
static inline uint64_t
qtz_zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t
qtz_unzigzag(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}

/* Returns the end of what it wrote. */
static inline char *
qtz_store(char *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (char)(number | 0x80);
	*at++ = (char)number;
	return at;
}

static inline void
qtz_put(struct buffer *column, uint64_t number)
{
	buffer_commit(column, qtz_store(buffer_reserve(column, QTZ_NUMBER_LIMIT), number));
}

static inline size_t
qtz_left(const struct qtz_column *column)
{
	return (size_t)(column->end - column->at);
}

static inline uint64_t
qtz_fail(struct qtz_column *column)
{
	column->at = column->end;
	column->has_failed = true;
	return 0;
}

static inline uint64_t
qtz_take(struct qtz_column *column)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && column->at < column->end; shift += 7) {
		const uint64_t byte = *column->at++;

		number |= (byte & 0x7f) << shift;
		if (likely(byte < 0x80))
			return number;
	}
	return qtz_fail(column);
}

/* Take a number, and fail if it is above the limit. */
static inline uint64_t
qtz_take_up_to(struct qtz_column *column, uint64_t limit)
{
	const uint64_t number = qtz_take(column);

	return likely(number <= limit) ? number : qtz_fail(column);
}

static inline struct text
qtz_take_bytes(struct qtz_column *column, uint64_t length)
{
	const char *const bytes = (const char *)column->at;

	if (length > qtz_left(column))
		length = qtz_fail(column);
	column->at += length;
	return (struct text){ bytes, (size_t)length };
}
