/* The lengths and text of objects in an HPROF file. */
#include "base/unicode.h"
#include "heap/hprof/dump.h"

struct units {
	const uint8_t *bytes;
	size_t count;
	unsigned width;
	bool is_big_endian;
};

/* To JDK 8 a string has a char[]. Since then it has a byte[] of Latin-1, or of the JVM's UTF-16. */
void
hprof_prepare_strings(struct hprof *dump)
{
	uint64_t shift = 0;

	dump->string_value = dump->string_coder = dump->string_offset = UINT32_MAX;
	(void)hprof_field(dump, dump->string_class, "value", HPROF_OBJECT, &dump->string_value);
	(void)hprof_field(dump, dump->string_class, "coder", HPROF_BYTE, &dump->string_coder);
	(void)hprof_field(dump, dump->string_class, "offset", HPROF_INT, &dump->string_offset);
	(void)hprof_static(
		dump, hprof_class_named(dump, "java/lang/StringUTF16"), "HI_BYTE_SHIFT", &shift);
	dump->has_big_endian_strings = shift != 0;
}

static bool
is_string(const struct hprof *dump, const struct heap_object *object)
{
	return dump->string_class != 0 &&
		object->class == dump->classes.at[dump->string_class].number;
}

static struct hprof_record
record_of(const struct heap_objects *objects, const struct heap_object *object)
{
	const struct hprof *const dump = objects->dump;

	return hprof_record_at(dump, dump->records[object - objects->items]);
}

static bool
find_units(const struct hprof *dump, const struct hprof_record *string, struct units *units)
{
	if (string->tag != HPROF_INSTANCE || dump->string_value == UINT32_MAX ||
		dump->string_offset != UINT32_MAX ||
		string->length < dump->classes.at[dump->string_class].own_bytes ||
		!dump->classes.at[dump->string_class].is_whole)
		return false;

	const uint32_t value = hprof_object(
		dump, hprof_id(string->values + dump->string_value, dump->id_size));

	if (value == HEAP_NO_OBJECT)
		return false;

	const struct hprof_record array = hprof_record_at(dump, dump->records[value]);

	if (array.type == HPROF_CHAR)
		*units = (struct units){ array.values, array.length, 2, true };
	else if (array.type != HPROF_BYTE || dump->string_coder == UINT32_MAX)
		return false;
	else if (string->values[dump->string_coder] == 0)
		*units = (struct units){ array.values, array.length, 1, false };
	else
		*units = (struct units){ array.values, array.length / 2, 2,
			dump->has_big_endian_strings };
	return true;
}

static uint32_t
unit_at(const struct units *units, size_t index)
{
	const uint8_t *const at = units->bytes + index * units->width;

	if (units->width == 1)
		return *at;
	return (uint32_t)at[!units->is_big_endian] << 8 | at[units->is_big_endian];
}

uint64_t
hprof_length(const struct heap_objects *objects, const struct heap_object *object)
{
	const struct hprof_record record = record_of(objects, object);
	struct units units;

	if (record.type != 0)
		return hprof_is_cut_array(&record) ? NUMBER_UNKNOWN : record.length;
	if (!is_string(objects->dump, object))
		return NUMBER_NONE;
	return find_units(objects->dump, &record, &units) ? units.count : NUMBER_UNKNOWN;
}

bool
hprof_text(
	const struct heap_objects *objects, const struct heap_object *object, struct buffer *text)
{
	const struct hprof *const dump = objects->dump;
	const struct hprof_record record = record_of(objects, object);
	struct units units;

	if (record.tag == HPROF_CLASS) {
		const struct text name = heap_class_name(objects,
			dump->classes.at[id_number(&dump->class_numbers, record.id)].number);

		buffer_add(text, name);
		return name.bytes != nullptr;
	}
	if (!is_string(dump, object))
		return true;
	if (!find_units(dump, &record, &units))
		return false;

	char *to = buffer_reserve(text, units.count * UTF8_LIMIT);

	for (size_t i = 0; i < units.count; i++) {
		uint32_t code = unit_at(&units, i);

		if (i + 1 < units.count && is_surrogate_pair(code, unit_at(&units, i + 1)))
			code = join_surrogate_pair(code, unit_at(&units, ++i));
		to = put_utf8(to, code);
	}
	buffer_commit(text, to);
	return true;
}
