/* The records within the heap segments of an HPROF file. They are big-endian and unaligned. */
#pragma once

#include "base/bytes.h"
#include "base/compiler.h"

enum hprof_tag {
	HPROF_ROOT_JNI_GLOBAL = 0x01,
	HPROF_ROOT_JNI_LOCAL = 0x02,
	HPROF_ROOT_JAVA_FRAME = 0x03,
	HPROF_ROOT_NATIVE_STACK = 0x04,
	HPROF_ROOT_SYSTEM_CLASS = 0x05,
	HPROF_ROOT_THREAD_BLOCK = 0x06,
	HPROF_ROOT_MONITOR = 0x07,
	HPROF_ROOT_THREAD = 0x08,
	HPROF_CLASS = 0x20,
	HPROF_INSTANCE = 0x21,
	HPROF_OBJECT_ARRAY = 0x22,
	HPROF_PRIMITIVE_ARRAY = 0x23,
	HPROF_ROOT_UNKNOWN = 0xff,
};

enum hprof_type {
	HPROF_OBJECT = 2,
	HPROF_BOOLEAN = 4,
	HPROF_CHAR = 5,
	HPROF_FLOAT = 6,
	HPROF_DOUBLE = 7,
	HPROF_BYTE = 8,
	HPROF_SHORT = 9,
	HPROF_INT = 10,
	HPROF_LONG = 11,
};

/* The ids in a class's record, after its own. */
enum hprof_link { HPROF_SUPER, HPROF_LOADER, HPROF_SIGNERS, HPROF_DOMAIN };

constexpr unsigned HPROF_LINKS = 6; /* with two spare ones */

struct hprof_record {
	const uint8_t *start, *values, *end;
	uint64_t id;
	uint64_t class_id; /* of an instance or an array of objects */
	uint32_t length;   /* the elements of an array, or the bytes of an instance */
	uint8_t tag;
	uint8_t type; /* of an array's elements */
};

/*
 * The lists in a class's record. Each entry has a name's id or an index, a type and maybe a value.
 */
enum hprof_list { HPROF_CONSTANTS, HPROF_STATICS, HPROF_FIELDS, HPROF_LISTS };

struct hprof_members {
	const uint8_t *at, *end;
	enum hprof_list list;
	unsigned id_size;
	unsigned left;

	/* The current one. */
	const uint8_t *name, *value;
	uint8_t type;
};

/* A list of the class whose record starts here. "at" is NULL once it has been found to be bad. */
struct hprof_members hprof_members(
	const uint8_t *record, const uint8_t *end, unsigned id_size, enum hprof_list);
[[nodiscard]] bool hprof_next_member(struct hprof_members *);

/* Where the record of a class or root ends, or NULL if it is none or passes the end. */
const uint8_t *hprof_skip_other(const uint8_t *record, const uint8_t *end, unsigned id_size);

/* 0 for a type that is none. */
static ALWAYS_INLINE unsigned
hprof_type_size(uint8_t type, unsigned reference_size)
{
	if (type >= HPROF_BOOLEAN && type <= HPROF_LONG)
		return 1U << type % 4;
	return type == HPROF_OBJECT ? reference_size : 0;
}

static ALWAYS_INLINE uint32_t
hprof_u4(const uint8_t *at)
{
	return __builtin_bswap32(load_le32(at));
}

static ALWAYS_INLINE uint64_t
hprof_id(const uint8_t *at, unsigned id_size)
{
	return id_size == 8 ? load_be64(at) : hprof_u4(at);
}

static ALWAYS_INLINE const uint8_t *
hprof_link(const uint8_t *class_record, size_t id_size, enum hprof_link link)
{
	return class_record + 1 + id_size + 4 + link * id_size;
}

static ALWAYS_INLINE bool
hprof_is_object(uint8_t tag)
{
	return tag >= HPROF_CLASS && tag <= HPROF_PRIMITIVE_ARRAY;
}

/* Decode the record that starts before the end. Returns false if it is bad or passes the end. */
static ALWAYS_INLINE bool
hprof_decode(const uint8_t *at, const uint8_t *end, unsigned id_size, struct hprof_record *record)
{
	const size_t left = (size_t)(end - at);
	const size_t lead = 1 + id_size + 4; /* the tag, the id and a stack trace's number */
	size_t head = lead + id_size + 4;
	uint64_t body;

	*record = (struct hprof_record){ at, at, at, .tag = *at };
	if (record->tag == HPROF_INSTANCE && left >= head) {
		record->class_id = hprof_id(at + lead, id_size);
		body = record->length = hprof_u4(at + lead + id_size);
	} else if (record->tag == HPROF_OBJECT_ARRAY && left >= head) {
		record->length = hprof_u4(at + lead);
		record->class_id = hprof_id(at + lead + 4, id_size);
		record->type = HPROF_OBJECT;
		body = (uint64_t)record->length * id_size;
	} else if (record->tag == HPROF_PRIMITIVE_ARRAY && left >= lead + 5) {
		head = lead + 5;
		record->length = hprof_u4(at + lead);
		record->type = at[lead + 4];
		if (hprof_type_size(record->type, 0) == 0)
			return false;
		body = (uint64_t)record->length * hprof_type_size(record->type, 0);
	} else {
		const uint8_t *const next = hprof_skip_other(at, end, id_size);

		if (next == nullptr)
			return false;
		head = 1 + id_size;
		body = (size_t)(next - at) - head;
	}
	if (unlikely(body > left - head))
		return false;
	record->id = hprof_id(at + 1, id_size);
	record->values = at + head;
	record->end = record->values + body;
	return true;
}

/* A segment holds 4 GiB, and HotSpot cuts a longer array to fit, without a mark. */
static ALWAYS_INLINE bool
hprof_is_cut_array(const struct hprof_record *record)
{
	return record->type != 0 && record->end - record->start > UINT32_MAX - 8;
}
