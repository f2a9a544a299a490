/* Numbers and strings from the bytes of a section. After a failure, every read gives nothing. */
#pragma once

#include "base/bytes.h"
#include "base/compiler.h"
#include "sym/elf_file.h"

struct elf_bytes {
	const char *at;
	const char *end;
	bool is_big_endian;
	bool has_failed;
};

static inline struct elf_bytes
bytes_from(struct text text, uint64_t offset, bool is_big_endian)
{
	const bool is_inside = text.bytes != nullptr && offset <= text.length;
	const struct text rest = is_inside ? text_after(text, offset) : text_of("");

	return (struct elf_bytes){ rest.bytes, rest.bytes + rest.length, is_big_endian,
		!is_inside };
}

/* The bytes of a section as the file has them, and its header. They have failed if it is NULL. */
static inline struct elf_bytes
elf_file_bytes(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
	return bytes_from(elf_file_content(file, section, header), 0,
		file->header.e_ident[EI_DATA] == ELFDATA2MSB);
}

static ALWAYS_INLINE size_t
bytes_left(const struct elf_bytes *bytes)
{
	return (size_t)(bytes->end - bytes->at);
}

static ALWAYS_INLINE void
bytes_fail(struct elf_bytes *bytes)
{
	bytes->at = bytes->end;
	bytes->has_failed = true;
}

static ALWAYS_INLINE struct text
bytes_take(struct elf_bytes *bytes, uint64_t size)
{
	if (unlikely(size > bytes_left(bytes))) {
		bytes_fail(bytes);
		size = 0;
	}
	bytes->at += size;
	return (struct text){ bytes->at - size, size };
}

/* The next so many bytes, to be read by themselves. */
static inline struct elf_bytes
bytes_part(struct elf_bytes *bytes, uint64_t size)
{
	const char *const start = bytes_take(bytes, size).bytes;

	return (struct elf_bytes){ start, bytes->at, bytes->is_big_endian, bytes->has_failed };
}

static ALWAYS_INLINE uint64_t
bytes_number(struct elf_bytes *bytes, uint64_t size)
{
	const struct text taken = bytes_take(bytes, size);
	uint64_t number = 0;

	if (taken.length == 4 && !bytes->is_big_endian)
		return load_le32(taken.bytes);
	if (taken.length == 8 && !bytes->is_big_endian)
		return load_le64(taken.bytes);
	for (size_t i = 0; i < taken.length; i++)
		number = number << 8 |
			(uint8_t)taken.bytes[bytes->is_big_endian ? i : taken.length - 1 - i];
	return number;
}

static ALWAYS_INLINE uint8_t
bytes_byte(struct elf_bytes *bytes)
{
	if (likely(bytes->at < bytes->end))
		return (uint8_t)*bytes->at++;
	bytes->has_failed = true;
	return 0;
}

static ALWAYS_INLINE uint64_t
bytes_leb128(struct elf_bytes *bytes, bool is_signed)
{
	uint64_t byte = bytes_byte(bytes);
	uint64_t number = byte & 0x7f;
	unsigned shift = 7;

	for (; unlikely(byte & 0x80); shift += shift < 64 ? 7 : 0) {
		byte = bytes_byte(bytes);
		number |= shift < 64 ? (byte & 0x7f) << shift : 0;
	}
	return is_signed && shift < 64 && (byte & 0x40) ? number | UINT64_MAX << shift : number;
}

static ALWAYS_INLINE uint64_t
bytes_uleb128(struct elf_bytes *bytes)
{
	return bytes_leb128(bytes, false);
}

/* Without its NUL. NULL bytes if it has none. */
static inline struct text
bytes_string(struct elf_bytes *bytes)
{
	const size_t length = strnlen(bytes->at, bytes_left(bytes));
	const struct text taken = bytes_take(bytes, length + 1);

	return bytes->has_failed ? (struct text){} : (struct text){ taken.bytes, length };
}

/* A record that starts with its length, which also tells whether its offsets have 4 bytes or 8. */
static inline struct elf_bytes
bytes_record(struct elf_bytes *bytes, uint8_t *offset_size)
{
	const uint64_t length = bytes_number(bytes, 4);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	return bytes_part(bytes, length == UINT32_MAX ? bytes_number(bytes, 8) : length);
}
