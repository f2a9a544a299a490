/* What the decoders of the emulator's streams share. The format is described in qtrace(5). */
#pragma once

#include "qtrace/storage.h"

constexpr size_t QT_VARINT_LIMIT = 9;
constexpr int QT_ACCESS_CLOSING_ZEROS = 2;

/* For struct qt_storage: these decode what its open_stream gives. */
[[nodiscard]] bool qt_decode_code(struct qt_trace *);
struct qt_block_times *qt_decode_starts(struct qt_trace *);
struct qt_timestamps *qt_decode_timestamps(struct qt_trace *, enum qt_stream);
struct qt_events *qt_decode_events(struct qt_trace *);
struct qt_raw_exceptions *qt_decode_raw_exceptions(struct qt_trace *);
struct qt_calls *qt_decode_calls(struct qt_trace *);

/* Where every decoder gets its bytes. Returns false after reporting why not. */
[[nodiscard]] bool qt_stream_open(const struct qt_trace *, enum qt_stream, struct cursor *);

/* At a record boundary: whether a record follows, or the closing zero bytes, or neither. */
[[nodiscard]] enum qt_read qt_stream_next(struct cursor *, size_t closing_zeros);

/* An unsigned varint. It gives 0 and a failure if the number is above the limit. */
uint64_t qt_stream_number(struct cursor *, uint64_t limit);

/* A signed varint of 32 bits, added to a running value modulo 2^32. */
uint32_t qt_stream_step(struct cursor *, uint32_t previous);

/* Fail if the numbers just decoded from the cursor's memory ran past the end of the input. */
void qt_stream_check_overrun(struct cursor *);

/*
 * Decode a varint from memory that is known to be readable. The count of leading one bits in its
 * first byte is the count of bytes that follow. An invalid first byte gives UINT64_MAX.
 */
static ALWAYS_INLINE uint64_t
qt_varint(const uint8_t **at)
{
	const uint8_t *const bytes = *at;

	if (likely(bytes[0] < 0x80)) {
		*at += 1;
		return bytes[0];
	}
	if (likely(bytes[0] < 0xc0)) {
		*at += 2;
		return (bytes[0] & 0x3fU) << 8 | bytes[1];
	}
	if (bytes[0] < 0xfc) {
		const int length = __builtin_clzg(~((uint32_t)bytes[0] << 24)) + 1;

		*at += length;
		return load_be64(bytes) << length >> (64 - 7 * length);
	}
	*at += bytes[0] == 0xfc ? QT_VARINT_LIMIT : 1;
	return bytes[0] == 0xfc ? load_be64(bytes + 1) : UINT64_MAX;
}

/* A signed varint. Five bytes hold 32 bits, and a longer form gives INT64_MAX. */
static ALWAYS_INLINE int64_t
qt_signed_varint(const uint8_t **at)
{
	const uint8_t *const start = *at;
	const uint64_t value = qt_varint(at);

	if (likely(*start < 0x80))
		return (int64_t)(value << 57) >> 57;
	if (likely(*start < 0xf0)) {
		const int unused_bits = 64 - 7 * (int)(*at - start);

		return (int64_t)(value << unused_bits) >> unused_bits;
	}
	return *start < 0xf8 ? (int32_t)value : INT64_MAX;
}
