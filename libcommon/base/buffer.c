#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

void
buffer_grow(struct buffer *buffer, size_t more)
{
	size_t needed;

	if (ckd_add(&needed, buffer->length + SLACK, more))
		out_of_memory();
	buffer->bytes = grow(buffer->bytes, &buffer->capacity, needed, 1);
}

void
buffer_free(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){};
}

void
buffer_fill(struct buffer *buffer, char byte, size_t count)
{
	memset(buffer_reserve(buffer, count), byte, count);
	buffer->length += count;
}

void
buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	char *string;
	const int length = vasprintf(&string, format, arguments);

	if (length < 0)
		out_of_memory();
	buffer_add(buffer, (struct text){ string, (size_t)length });
	free(string);
}

void
buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}
