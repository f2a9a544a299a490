/*
 * Standard output, plain or compressed. Add whole rows to the buffer and call sink_poll now and
 * then. stdout.h says what a failure to write does.
 */
#pragma once

#include "io/input.h"

/* Large enough to make system calls cheap, small enough to stay in the cache. */
constexpr size_t SINK_WRITE_SIZE = 128 << 10;

/* All zeros is a plain sink. */
struct sink {
	struct buffer buffer;
	struct packer *packer;
};

/*
 * From now on compress, and see that a signal to stop leaves a complete zstd file. Bulk output is
 * worth threads and their memory.
 */
void sink_compress(struct sink *, bool is_bulk);

/* Hand over the buffer. */
void sink_write(struct sink *);

/* Hand over the buffer, and let the reader see it all now. */
void sink_flush(struct sink *);

/* Do that before each read of an input that would wait. */
void sink_flush_before_waiting(struct sink *, struct input *);

void sink_close(struct sink *);

static inline void
sink_poll(struct sink *sink)
{
	if (unlikely(sink->buffer.length >= SINK_WRITE_SIZE))
		sink_write(sink);
}
