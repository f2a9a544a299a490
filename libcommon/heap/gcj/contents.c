/* The lengths of arrays, and the text of strings and Utf8 constants. */
#include "base/unicode.h"
#include "heap/gcj/java.h"

/*
 * Turns UTF-16 into UTF-8. A high surrogate is written, and taken back if its other half follows.
 */
struct converter {
	struct buffer *text;
	uint32_t previous;
};

static ALWAYS_INLINE void
add_unit(struct converter *converter, uint32_t unit)
{
	uint32_t point = unit;

	if (is_surrogate_pair(converter->previous, unit)) {
		converter->text->length -= 3;
		point = join_surrogate_pair(converter->previous, unit);
	}
	converter->previous = unit;
	buffer_commit(
		converter->text, put_utf8(buffer_reserve(converter->text, UTF8_LIMIT), point));
}

/* Java's UTF-8 spells each UTF-16 unit in up to three bytes. Returns false if this does not. */
static bool
convert_java_utf8(const uint8_t *bytes, size_t length, struct buffer *text, uint16_t *hash)
{
	struct converter converter = { text, 0 };

	for (size_t i = 0; i < length;) {
		const uint8_t lead = bytes[i++];
		int more = (lead >= 0xc0) + (lead >= 0xe0);
		uint32_t unit = more == 0 ? lead : lead & 0x3FU >> more;

		if (lead == 0 || (lead & 0xc0) == 0x80 || lead >= 0xf0)
			return false;
		for (; more > 0; more--, i++) {
			if (i == length || (bytes[i] & 0xc0) != 0x80)
				return false;
			unit = unit << 6 | (bytes[i] & 0x3FU);
		}
		*hash = (uint16_t)(31U * *hash + unit);
		add_unit(&converter, unit);
	}
	return true;
}

static bool
read_number(const struct heap_objects *objects, uint64_t address, size_t size, uint64_t *number)
{
	char bytes[sizeof(*number)];

	if (heap_read(objects->files, address, bytes, size, HEAP_INITIAL) < size)
		return false;
	*number = heap_decode(objects->space, bytes, size);
	return true;
}

enum gcj_finding
gcj_read_utf8(
	const struct heap_objects *objects, uint64_t address, uint64_t room, struct buffer *text)
{
	constexpr int HEADER = 4;
	uint8_t bytes[UINT16_MAX + 1];
	uint64_t stored_hash;
	uint64_t length;
	uint16_t hash = 0;

	if (!read_number(objects, address, 2, &stored_hash) ||
		!read_number(objects, address + 2, 2, &length))
		return GCJ_MISSING;
	/* An empty one cannot be told from memory that was never written. */
	if (length == 0 || HEADER + length >= room)
		return GCJ_NOT_THERE;

	const size_t got = heap_read(
		objects->files, address + HEADER, bytes, (size_t)length + 1, HEAP_INITIAL);

	if (got <= length)
		return memchr(bytes, '\0', got) != nullptr ? GCJ_NOT_THERE : GCJ_MISSING;
	if (bytes[length] != '\0' || !convert_java_utf8(bytes, (size_t)length, text, &hash))
		return GCJ_NOT_THERE;
	return hash == stored_hash ? GCJ_FOUND : GCJ_NOT_THERE;
}

static bool
is_string(struct text class)
{
	return text_is(class, "java.lang.String");
}

uint64_t
gcj_length(const struct heap_objects *objects, const struct heap_object *object)
{
	const struct text class = heap_class_name(objects, object->class);
	const size_t word = objects->space->word_size;
	uint64_t length;

	if (class.bytes != nullptr && !is_string(class) && !text_starts(class, "["))
		return NUMBER_NONE;
	if (class.bytes == nullptr || object->has_header ||
		!read_number(objects, object->address + (is_string(class) ? 2 * word + 4 : word), 4,
			&length))
		return NUMBER_UNKNOWN;
	return length <= INT32_MAX ? length : NUMBER_UNKNOWN;
}

static bool
read_string(
	const struct heap_objects *objects, const struct heap_object *string, struct buffer *text)
{
	constexpr int UNITS_AT_ONCE = 2048;
	constexpr size_t UNITS_LIMIT = 1 << 30;
	const size_t word = objects->space->word_size;
	struct converter converter = { text, 0 };
	uint64_t left = gcj_length(objects, string);
	uint64_t data;
	uint64_t offset;
	char units[2 * UNITS_AT_ONCE];

	if (left > UNITS_LIMIT || !heap_saved_word(objects->space, string->address + word, &data) ||
		!read_number(objects, string->address + 2 * word, 4, &offset))
		return false;
	for (size_t count; left > 0; left -= count, offset += 2 * count) {
		count = (size_t)min_u64(left, UNITS_AT_ONCE);
		if (heap_read(objects->files, data + offset, units, 2 * count, HEAP_CERTAIN) <
			2 * count)
			return false;
		for (size_t i = 0; i < count; i++)
			add_unit(&converter,
				(uint32_t)heap_decode(objects->space, units + 2 * i, 2));
	}
	return true;
}

bool
gcj_text(const struct heap_objects *objects, const struct heap_object *object, struct buffer *text)
{
	const struct text class = heap_class_name(objects, object->class);

	if (is_string(class))
		return read_string(objects, object, text);
	if (text_is(class, GCJ_UTF8_CLASS))
		return gcj_read_utf8(objects, object->address, object->size, text) == GCJ_FOUND;
	return class.bytes != nullptr;
}
