/*
 * The reverse of the decoders: a trace's records as the bytes that the emulator would have written.
 */
#pragma once

#include "qtrace/emulator/stream.h"

typedef void qt_byte_sink(void *context, struct text bytes);

/*
 * Pass a whole stream to the sink, in pieces. One that ends in damage gets no closing mark. Returns
 * false after reporting that it cannot be read.
 */
[[nodiscard]] bool qt_encode(struct qt_trace *, enum qt_stream, qt_byte_sink *, void *context);

/* What follows is for the encoders of the single streams, most of which lie with their decoders. */

struct qt_encoder {
	struct qt_trace *trace;
	enum qt_stream stream;
	struct buffer bytes;
	qt_byte_sink *sink;
	void *context;
};

[[nodiscard]] bool qt_encode_code(struct qt_encoder *);
[[nodiscard]] bool qt_encode_starts(struct qt_encoder *);
[[nodiscard]] bool qt_encode_insns(struct qt_encoder *);
[[nodiscard]] bool qt_encode_accesses(struct qt_encoder *);
[[nodiscard]] bool qt_encode_raw_exceptions(struct qt_encoder *);
[[nodiscard]] bool qt_encode_events(struct qt_encoder *);
[[nodiscard]] bool qt_encode_calls(struct qt_encoder *);

/* Call between records. It passes the bytes on once there are enough. */
void qt_encoder_spill(struct qt_encoder *);

/* Call with the last result of a sequence. */
void qt_encoder_end(struct qt_encoder *, enum qt_read, size_t closing_zeros);

/* The low bits of a value as a varint of up to six bytes. Eight are written. */
static ALWAYS_INLINE char *
qt_store_bits(char *at, uint64_t value, unsigned length)
{
	const uint64_t marker = ~(UINT64_MAX >> (length - 1));

	store_le64(at, __builtin_bswap64(marker | value << (64 - 7 * length) >> length));
	return at + length;
}

/* A varint needs room for QT_VARINT_LIMIT bytes. Its writers return its end. */
static ALWAYS_INLINE char *
qt_store_varint(char *at, uint64_t value)
{
	const unsigned bits = 64 - (unsigned)__builtin_clzg(value | 1);

	if (likely(bits <= 42))
		return qt_store_bits(at, value, (bits + 6) / 7);
	*at = (char)0xfc;
	store_le64(at + 1, __builtin_bswap64(value));
	return at + QT_VARINT_LIMIT;
}

/* The step between two running values, modulo 2^32. */
static ALWAYS_INLINE char *
qt_store_step(char *at, uint64_t from, uint64_t to)
{
	const uint32_t step = (uint32_t)(to - from);
	const unsigned bits = 32 - (unsigned)__builtin_clrsb((int32_t)step);

	return qt_store_bits(at, step, (bits + 6) / 7);
}

static inline void
qt_put_number(struct qt_encoder *encoder, uint64_t value)
{
	buffer_commit(&encoder->bytes,
		qt_store_varint(buffer_reserve(&encoder->bytes, QT_VARINT_LIMIT), value));
}

static inline void
qt_put_step(struct qt_encoder *encoder, uint64_t from, uint64_t to)
{
	buffer_commit(&encoder->bytes,
		qt_store_step(buffer_reserve(&encoder->bytes, QT_VARINT_LIMIT), from, to));
}
