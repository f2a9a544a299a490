/* A growing run of bytes, followed by SLACK. All zeros is an empty buffer. */
#pragma once

#include <stdarg.h>

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/text.h"

struct buffer {
	char *bytes;
	size_t length;
	size_t capacity;
};

void buffer_grow(struct buffer *, size_t more);
void buffer_free(struct buffer *);
void buffer_fill(struct buffer *, char byte, size_t count);
void buffer_printf(struct buffer *, const char *format, ...) PRINTF_LIKE(2);
[[gnu::format(printf, 2, 0)]] void buffer_vprintf(struct buffer *, const char *format, va_list);

/* Free a local buffer when it goes out of scope. */
#define AUTO_BUFFER [[gnu::cleanup(buffer_free)]]

/* Where to write up to more bytes. buffer_commit then takes the end of what was written. */
static inline char *
buffer_reserve(struct buffer *buffer, size_t more)
{
	size_t needed;

	if (unlikely(ckd_add(&needed, more, SLACK) || buffer->capacity - buffer->length < needed))
		buffer_grow(buffer, more);
	return buffer->bytes + buffer->length;
}

static inline void
buffer_commit(struct buffer *buffer, const char *end)
{
	buffer->length = (size_t)(end - buffer->bytes);
}

static inline void
buffer_add(struct buffer *buffer, struct text text)
{
	if (text.length > 0)
		memcpy(buffer_reserve(buffer, text.length), text.bytes, text.length);
	buffer->length += text.length;
}

static inline void
buffer_add_byte(struct buffer *buffer, char byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->length++;
}

/* Valid until the buffer next grows. */
static inline struct text
buffer_text(const struct buffer *buffer)
{
	return (struct text){ buffer->bytes, buffer->length };
}
