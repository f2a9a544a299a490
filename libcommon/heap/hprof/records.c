/* The outer records of an HPROF file: a tag, a time, a length and a body. */
#include "base/unicode.h"
#include "heap/hprof/dump.h"

enum { NAME = 0x01, LOADED_CLASS = 0x02, HEAP = 0x0c, SEGMENT = 0x1c, HEAP_END = 0x2c };

constexpr size_t VERSION_SIZE = sizeof("JAVA PROFILE 1.0.2");
constexpr size_t FILE_HEADER_SIZE = VERSION_SIZE + 4 + 8;
constexpr size_t RECORD_HEADER_SIZE = 1 + 4 + 4;

void
hprof_damage(const struct hprof *dump, const uint8_t *at, const char *problem)
{
	struct heap_space *const space = dump->objects->space;

	if (!space->is_damaged)
		heap_space_damage(space, "byte %td: %s", at - dump->start, problem);
}

struct text
hprof_name(const struct hprof *dump, const uint8_t *id)
{
	const uint64_t key = hprof_id(id, dump->id_size);
	const struct text *const name = table_look_up(&dump->names, table_number_key(&key));

	return name != nullptr ? *name : (struct text){};
}

static uint32_t
three_byte_unit(const uint8_t *at)
{
	return (at[0] & 0x0fU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
}

/* It has two bytes for NUL, and three for each half of a surrogate pair. */
void
hprof_add_name(struct buffer *buffer, struct text name)
{
	const uint8_t *const bytes = (const uint8_t *)name.bytes;
	char *to = buffer_reserve(buffer, name.length);

	for (size_t i = 0; i < name.length; i++) {
		const uint8_t *const at = bytes + i;

		if (name.length - i >= 6 && at[0] == 0xed && at[3] == 0xed &&
			is_surrogate_pair(three_byte_unit(at), three_byte_unit(at + 3))) {
			to = put_utf8(to,
				join_surrogate_pair(three_byte_unit(at), three_byte_unit(at + 3)));
			i += 5;
		} else if (name.length - i >= 2 && at[0] == 0xc0 && at[1] == 0x80) {
			*to++ = '\0';
			i++;
		} else {
			*to++ = (char)*at;
		}
	}
	buffer_commit(buffer, to);
}

/* Its body is a serial number, the class's id, a stack trace's number and the name's id. */
static void
add_class(struct hprof *dump, const uint8_t *body)
{
	const uint64_t id = hprof_id(body + 4, dump->id_size);
	const struct text name = hprof_name(dump, body + 4 + dump->id_size + 4);
	uint32_t *const number = table_get(&dump->class_numbers, table_number_key(&id));

	if (name.bytes == nullptr)
		hprof_damage(dump, body - RECORD_HEADER_SIZE, "a class's name is missing");
	for (uint32_t type = HPROF_BOOLEAN; type <= HPROF_LONG && *number == 0; type++)
		if (name.bytes != nullptr && text_equal(name, dump->classes.at[type].name) &&
			dump->classes.at[type].id == 0) {
			dump->classes.at[type].id = id;
			*number = type;
		}
	if (*number != 0)
		return;
	*number = (uint32_t)dump->classes.count;
	vec_push(&dump->classes,
		(struct hprof_class){
			id, name, .has_own_sizes = text_is(name, "jdk/internal/vm/StackChunk") });
}

/* Returns false if it is bad. Stack traces and the like are passed over. */
static bool
read_other(struct hprof *dump, uint8_t tag, const uint8_t *body, size_t length)
{
	if (tag == NAME && length >= dump->id_size) {
		const uint64_t id = hprof_id(body, dump->id_size);

		*(struct text *)table_get(&dump->names, table_number_key(&id)) =
			(struct text){ (const char *)body + dump->id_size, length - dump->id_size };
		return true;
	}
	if (tag == LOADED_CLASS && length == 8 + 2 * dump->id_size) {
		add_class(dump, body);
		return true;
	}
	return tag > LOADED_CLASS && tag < HEAP_END;
}

static bool
read_header(struct hprof *dump)
{
	static const char *const array_names[] = {
		[HPROF_BOOLEAN] = "[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"
	};
	struct heap_space *const space = dump->objects->space;
	const struct text file = mapped_file_text(&space->file);

	for (size_t i = 0; i < countof(array_names); i++)
		vec_push(&dump->classes,
			(struct hprof_class){
				.name = { array_names[i], i < HPROF_BOOLEAN ? 0 : 2 } });
	if (file.length < FILE_HEADER_SIZE) {
		hprof_damage(dump, dump->end, "file ends inside its header");
		return false;
	}
	if (text_starts(file, "JAVA PROFILE 1.0.3"))
		return heap_space_refuse(space, "is a heap dump of Android, which cannot be read");
	if (!text_starts(file, "JAVA PROFILE 1.0.1") && !text_starts(file, "JAVA PROFILE 1.0.2"))
		return heap_space_refuse(space, "is of a version of HPROF that cannot be read");
	dump->id_size = hprof_u4(dump->start + VERSION_SIZE);
	if (dump->id_size != 4 && dump->id_size != 8) {
		hprof_damage(dump, dump->start + VERSION_SIZE, "ids are not of 4 or 8 bytes");
		return false;
	}
	space->address_digits = 2 * dump->id_size;
	return true;
}

bool
hprof_read_records(struct hprof *dump)
{
	bool has_ended = false;

	if (!read_header(dump))
		return false;
	for (const uint8_t *at = dump->start + FILE_HEADER_SIZE, *end; at < dump->end; at = end) {
		const size_t left = (size_t)(dump->end - at);
		const uint8_t *const body = at + min_u64(left, RECORD_HEADER_SIZE);
		const size_t length = left >= RECORD_HEADER_SIZE ? hprof_u4(body - 4) : SIZE_MAX;
		const bool is_whole = length <= (size_t)(dump->end - body);

		end = is_whole ? body + length : dump->end;
		if (!is_whole)
			hprof_damage(dump, at, "file ends inside a record");
		if (*at == HEAP || *at == SEGMENT) {
			if (has_ended) {
				hprof_damage(dump, at, "a second heap follows, which is left out");
				break;
			}
			vec_push(&dump->segments, (struct hprof_segment){ body, end });
			has_ended = *at == HEAP;
		} else if (*at == HEAP_END) {
			has_ended = true;
		} else if (is_whole && !read_other(dump, *at, body, length)) {
			hprof_damage(dump, at, "bad record");
		}
	}
	if (!has_ended)
		hprof_damage(dump, dump->end, "file ends before the heap does");
	return true;
}
