/* The object map of a libgcj dump. */
#include "heap/gcj/java.h"
#include "heap/gcj/summary.h"

/* The summary is let go as it is read, in steps of this size. */
constexpr int RELEASE_STEP = 8 << 20;

static ALWAYS_INLINE bool
take_object(struct text *rest, struct heap_object *object, uint64_t *class_address)
{
	uint64_t used = 0;
	uint64_t kind = 0;
	uint64_t data;
	const bool has_fields = gcj_take_decimal(rest, "used = ", &used) &&
		gcj_take_hex(rest, ", ptr = ", &object->address) &&
		gcj_take_decimal(rest, ", size = ", &object->size) &&
		gcj_take_decimal(rest, ", kind = ", &kind) &&
		gcj_take_hex(rest, ", klass = ", class_address) &&
		gcj_take_hex(rest, ", data = ", &data);

	if (!gcj_take_line_end(rest) || !has_fields || kind > UINT16_MAX || used != 1 ||
		object->address + object->size <= object->address)
		return false;
	object->class = GCJ_NO_CLASS;
	object->kind = (uint16_t)kind;
	object->is_root = gcj_is_uncollectable(kind);
	object->has_header = kind == GCJ_JAVA_DEBUG;
	object->lacks_pointers = kind == GCJ_POINTER_FREE || kind == GCJ_ATOMIC_UNCOLLECTABLE;
	return true;
}

/* The collector saw a class there, so an object that it does not name is no raw block. */
static uint32_t
name_listed_class(struct heap_objects *objects, uint64_t class_address)
{
	const uint32_t class = gcj_name_class(objects, class_address);

	return class != GCJ_NO_CLASS ? class : HEAP_CLASS_UNKNOWN;
}

/* Returns the first bad line, or NULL. */
static const char *
read_lines(struct heap_objects *objects, struct text rest, bool with_classes)
{
	const struct mapped_file *const summary = &objects->space->file;
	const char *kept_from = rest.bytes;
	const char *bad_line = nullptr;
	struct table classes;

	table_init(&classes, sizeof(struct heap_naming));
	while (rest.length > 0) {
		const char *const line = rest.bytes;
		struct heap_object object = {};
		uint64_t class_address = 0;

		if (unlikely(!take_object(&rest, &object, &class_address))) {
			bad_line = bad_line != nullptr ? bad_line : line;
			continue;
		}
		if (with_classes && class_address != 0)
			heap_set_class(&object,
				heap_name_once(
					objects, &classes, class_address, name_listed_class));
		heap_objects_add(objects, object);
		if (unlikely(line - kept_from > RELEASE_STEP)) {
			mapped_file_release(summary, (size_t)(line - summary->bytes));
			kept_from = line;
		}
	}
	table_free(&classes);
	return bad_line;
}

static bool
read_objects(struct heap_objects *objects, bool with_classes)
{
	struct heap_space *const space = objects->space;
	struct gcj_section map;

	if (!gcj_summary_section(space, "object", &map)) {
		objects->is_partial = true;
		return space->is_damaged ||
			heap_space_refuse(space, "has no object map; --blocks reads its block map");
	}

	const char *const bad_line = read_lines(objects, map.lines, with_classes);

	if (bad_line != nullptr)
		gcj_summary_reject(space, bad_line, "object");
	objects->is_partial = !map.is_whole || bad_line != nullptr;
	heap_objects_sort(objects);
	if (with_classes)
		gcj_name_the_rest(objects);
	return true;
}

const struct heap_runtime heap_runtime_gcj = { read_objects, gcj_length, gcj_text,
	.is_collected = true };
