/* Name objects. A rule gives a class, GCJ_NO_CLASS if it does not apply, or else it lacks bytes. */
#include "heap/gcj/java.h"
#include "heap/index.h"

/* A part of a mangled name is its length and its characters. */
static bool
take_part(struct text *rest, struct text *part)
{
	size_t digits = 0;
	uint64_t length;

	while (digits < rest->length && hex_digit_value(rest->bytes[digits]) < 10)
		digits++;
	if (!parse_decimal((struct text){ rest->bytes, digits }, &length) || length == 0 ||
		length > rest->length - digits)
		return false;
	*part = (struct text){ rest->bytes + digits, (size_t)length };
	*rest = text_after(*rest, digits + part->length);
	return true;
}

/* The class of "_ZN4java4lang6Object6class$E", or of "_ZTVN4java4lang6ObjectE" or "_ZTV4Main". */
static uint32_t
name_by_symbol(struct heap_objects *objects, uint64_t address, bool is_vtable)
{
	const char *const prefix = is_vtable ? "_ZTV" : "_Z";
	uint64_t offset;
	struct text rest = heap_raw_symbol(objects->files, address, &offset);
	struct buffer name = {};
	struct text part = {};
	uint32_t class = GCJ_NO_CLASS;

	if (!text_starts(rest, prefix) || offset != 0)
		return class;
	rest = text_after(rest, strlen(prefix));
	rest = text_after(rest, text_starts(rest, "N"));
	while (take_part(&rest, &part) && !text_is(part, "class$"))
		buffer_printf(&name, ".%.*s", TEXT_FORMAT(part));
	if (name.length > 0 && is_vtable != text_is(part, "class$") &&
		(rest.length == 0 || text_starts(rest, "E")))
		class = table_intern(&objects->classes, text_after(buffer_text(&name), 1));
	buffer_free(&name);
	return class;
}

/* The verdict on a pointer that could not be followed. */
static uint32_t
lost_at(const struct heap_objects *objects, uint64_t address)
{
	const struct sym_region *const region = heap_region_at(objects->space, address);

	return region != nullptr && region->perms[0] != '-' && !text_starts(region->name, "[v") ?
		HEAP_CLASS_UNKNOWN :
		GCJ_NO_CLASS;
}

/* The class of the Utf8 constant at an address. */
static uint32_t
name_by_utf8(struct heap_objects *objects, uint64_t address, uint64_t room, const char *class_name)
{
	AUTO_BUFFER struct buffer text = {};
	const enum gcj_finding finding = gcj_read_utf8(objects, address, room, &text);
	uint32_t class = finding == GCJ_MISSING ? lost_at(objects, address) : GCJ_NO_CLASS;

	if (finding == GCJ_FOUND)
		class = table_intern(&objects->classes,
			class_name != nullptr ? text_of(class_name) : buffer_text(&text));
	return class;
}

uint32_t
gcj_name_class(struct heap_objects *objects, uint64_t class_address)
{
	const uint32_t class = name_by_symbol(objects, class_address, false);
	const size_t word = objects->space->word_size;
	uint64_t name;

	if (class != GCJ_NO_CLASS || class_address % word != 0)
		return class;
	if (!heap_read_word(objects->files, class_address + 2 * word, &name, HEAP_INITIAL))
		return lost_at(objects, class_address);
	return name_by_utf8(objects, name, UINT64_MAX, nullptr);
}

static uint32_t
name_vtable(struct heap_objects *objects, uint64_t vtable)
{
	const size_t word = objects->space->word_size;
	const uint32_t class = name_by_symbol(objects, vtable - 2 * word, true);
	uint64_t class_address;

	if (class != GCJ_NO_CLASS)
		return class;
	if (!heap_read_word(objects->files, vtable, &class_address, HEAP_INITIAL))
		return lost_at(objects, vtable);
	return gcj_name_class(objects, class_address);
}

/* A vtable on the heap starts with a pointer to a listed Class. */
static uint32_t
name_as_vtable(struct heap_objects *objects, uint64_t word)
{
	const uint32_t found = heap_index_find(heap_index_of(objects), word);

	if (found == HEAP_NO_OBJECT)
		return objects->is_partial ? lost_at(objects, word) : GCJ_NO_CLASS;

	const struct heap_object *const target = &objects->items[found];

	if (target->address != word || target->class == GCJ_NO_CLASS)
		return GCJ_NO_CLASS;
	if (target->class == HEAP_CLASS_UNKNOWN)
		return HEAP_CLASS_UNKNOWN;
	return text_is(heap_class_name(objects, target->class), "java.lang.Class") ?
		table_intern(&objects->classes, text_of("(vtable)")) :
		GCJ_NO_CLASS;
}

/* For an object whose first word was not found to be a vtable pointer. */
static struct heap_naming
name_by_content(struct heap_objects *objects, const struct heap_object *object, uint64_t word,
	struct heap_naming by_vtable)
{
	uint32_t class = name_by_utf8(objects, object->address, object->size, GCJ_UTF8_CLASS);

	if (class == GCJ_NO_CLASS && object->kind == GCJ_POINTER_FREE)
		class = name_as_vtable(objects, word);
	if (by_vtable.class == HEAP_CLASS_UNKNOWN &&
		(class == GCJ_NO_CLASS || class == HEAP_CLASS_UNKNOWN))
		return by_vtable;
	if (class == GCJ_NO_CLASS)
		class = table_intern(&objects->classes, text_of("(raw)"));
	return (struct heap_naming){ class, nullptr };
}

void
gcj_name_the_rest(struct heap_objects *objects)
{
	constexpr int LEAD = 16;
	struct heap_space *const space = objects->space;
	struct heap_naming by_vtable = { GCJ_NO_CLASS, nullptr };
	struct table vtables;
	uint64_t last_word = 0;

	table_init(&vtables, sizeof(struct heap_naming));
	for (size_t i = 0; i < objects->count; i++) {
		struct heap_object *const object = &objects->items[i];
		uint64_t word;

		if (object->class != GCJ_NO_CLASS)
			continue;
		heap_prefetch(space, objects->items[min_u64(i + LEAD, objects->count - 1)].address);
		if (!heap_saved_word(space, object->address, &word)) {
			object->class = HEAP_CLASS_UNKNOWN;
			continue;
		}
		if (word != last_word)
			by_vtable = word % space->word_size == 0 &&
					heap_region_at(space, word) != nullptr ?
				heap_name_once(objects, &vtables, word, name_vtable) :
				(struct heap_naming){ GCJ_NO_CLASS, nullptr };
		last_word = word;
		if (by_vtable.class != GCJ_NO_CLASS && by_vtable.class != HEAP_CLASS_UNKNOWN)
			object->class = by_vtable.class;
		else
			heap_set_class(object, name_by_content(objects, object, word, by_vtable));
	}
	table_free(&vtables);
}
