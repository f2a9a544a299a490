/*
 * Two words before where a vtable pointer points is the offset to the top of the object, and one
 * word before it the type_info, whose second word points to the mangled name.
 */
#include "heap/malloc/classes.h"

#include "heap/malloc/malloc.h"
#include "sym/demangle.h"

constexpr size_t NAME_LIMIT = 8 << 10;
constexpr int LEAD = 16;

static uint32_t
no_class(struct heap_objects *objects)
{
	return table_intern(&objects->classes, text_of(""));
}

/* A type is spelled out as the symbol of its vtable would be. */
static uint32_t
class_of_type(struct heap_objects *objects, struct text type)
{
	static const char prefix[] = "vtable for ";
	AUTO_BUFFER struct buffer symbol = {};
	struct arena arena = {};

	buffer_printf(&symbol, "_ZTV%.*s", TEXT_FORMAT(type));

	const struct text name = sym_demangle(buffer_text(&symbol), SYM_DIALECT_PLAIN, &arena);
	const uint32_t class = text_starts(name, prefix) ?
		table_intern(&objects->classes, text_after(name, strlen(prefix))) :
		no_class(objects);

	arena_free(&arena);
	return class;
}

static ALWAYS_INLINE bool
may_be_in_file(const struct heap_space *space, uint64_t address)
{
	const struct sym_region *const region = heap_region_at(space, address);

	return region != nullptr && region_may_be_file(region);
}

/* Without the list of files, a core cut by gcore does not even show their read-only mappings. */
static bool
may_be_constant(const struct heap_space *space, uint64_t address)
{
	return may_be_in_file(space, address) ||
		(address >= HEAP_PAGE && space->regions.at[0].name.bytes == nullptr &&
			heap_region_at(space, address) == nullptr);
}

static uint32_t
name_by_type_info(struct heap_objects *objects, uint64_t type_info)
{
	const struct heap_space *const space = objects->space;
	char type[NAME_LIMIT];
	uint64_t address;

	if (type_info % space->word_size != 0 || !may_be_in_file(space, type_info))
		return no_class(objects);
	if (!heap_read_word(objects->files, type_info + space->word_size, &address, HEAP_INITIAL))
		return HEAP_CLASS_UNKNOWN;
	if (!may_be_constant(space, address))
		return no_class(objects);

	const size_t got = heap_read(objects->files, address, type, sizeof(type), HEAP_INITIAL);
	struct text name = { type, strnlen(type, got) };

	if (name.length == got)
		return HEAP_CLASS_UNKNOWN;
	/* GCC marks a name that is local to its file. */
	name = text_after(name, text_starts(name, "*"));
	if (name.length == 0 || strchr("123456789NSZ", name.bytes[0]) == nullptr)
		return no_class(objects);
	return class_of_type(objects, name);
}

/* Under -fno-rtti only a symbol names the class. Without one, a first slot with code betrays it. */
static uint32_t
name_by_symbol(struct heap_objects *objects, uint64_t vtable)
{
	const struct heap_space *const space = objects->space;
	uint64_t offset;
	uint64_t function;
	struct text symbol = heap_raw_symbol(objects->files, vtable, &offset);

	if (text_starts(symbol, "_ZTV")) {
		/* A version or a suffix from link-time optimisation may follow. */
		symbol = text_after(symbol, strlen("_ZTV"));
		symbol.length = strcspn(symbol.bytes, "@.");
		return class_of_type(objects, symbol);
	}
	if (symbol.length > 0 || region_is_writable(heap_region_at(space, vtable)) ||
		!heap_read_word(objects->files, vtable, &function, HEAP_INITIAL) ||
		!may_be_in_file(space, function))
		return no_class(objects);
	return heap_region_at(space, function)->perms[2] == '-' ? no_class(objects) :
								  HEAP_CLASS_UNKNOWN;
}

static uint32_t
name_vtable(struct heap_objects *objects, uint64_t vtable)
{
	const size_t word = objects->space->word_size;
	uint64_t to_top;
	uint64_t type_info;

	if (!may_be_in_file(objects->space, vtable - 2 * word))
		return no_class(objects);
	if (!heap_read_word(objects->files, vtable - 2 * word, &to_top, HEAP_INITIAL) ||
		!heap_read_word(objects->files, vtable - word, &type_info, HEAP_INITIAL))
		return HEAP_CLASS_UNKNOWN;
	if (to_top != 0)
		return no_class(objects);
	return type_info != 0 ? name_by_type_info(objects, type_info) :
				name_by_symbol(objects, vtable);
}

static ALWAYS_INLINE bool
may_be_vtable(const struct heap_space *space, uint64_t word)
{
	return (word & (space->word_size - 1)) == 0 && may_be_in_file(space, word);
}

/* Whether a count of elements that fill an allocation all start with the same word. */
static bool
has_elements(
	struct heap_space *space, uint64_t first, uint64_t room, uint64_t count, uint64_t slack)
{
	const uint64_t vtable = heap_word_or_zero(space, first);
	const uint64_t word = space->word_size;

	for (uint64_t stride = room / count / word * word;
		stride > 0 && room - stride * count < slack; stride -= word) {
		uint64_t same = 1;

		while (same < count && heap_word_or_zero(space, first + same * stride) == vtable)
			same++;
		if (same == count)
			return true;
	}
	return false;
}

/*
 * new[] puts the count in the word before the elements, which start at their alignment. Returns
 * their address, or 0. One element alone cannot be told from a member that follows a number.
 */
static ALWAYS_INLINE uint64_t
find_array(struct heap_space *space, const struct heap_object *object)
{
	const uint64_t word = space->word_size;
	const uint64_t slack = object->kind == MALLOC_MMAP ? 2 * HEAP_PAGE :
							     3 * MALLOC_ALIGNMENT_LIMIT;

	for (uint64_t cookie = word;
		cookie <= MALLOC_ALIGNMENT_LIMIT && cookie + 2 * word <= object->size;
		cookie *= 2) {
		const uint64_t first = object->address + cookie;
		const uint64_t count = heap_word_or_zero(space, first - word);

		if (count >= 2 && count <= object->size / 4 &&
			may_be_vtable(space, heap_word_or_zero(space, first)) &&
			has_elements(space, first, object->size - cookie, count, slack))
			return first;
	}
	return 0;
}

static struct heap_naming
name_array(struct heap_objects *objects, struct heap_naming element)
{
	AUTO_BUFFER struct buffer name = {};

	buffer_add(&name, heap_class_name(objects, element.class));
	if (name.length > 0) {
		buffer_add(&name, text_of("[]"));
		element.class = table_intern(&objects->classes, buffer_text(&name));
	}
	return element;
}

void
cxx_name_objects(struct heap_objects *objects)
{
	struct heap_space *const space = objects->space;
	const uint32_t none = no_class(objects);
	struct table vtables;

	table_init(&vtables, sizeof(struct heap_naming));
	for (size_t i = 0; i < objects->count; i++) {
		struct heap_object *const object = &objects->items[i];
		struct heap_naming naming = { none, nullptr };
		uint64_t word;
		uint64_t elements;

		heap_prefetch(space, objects->items[min_u64(i + LEAD, objects->count - 1)].address);
		if (!heap_saved_word(space, object->address, &word))
			naming.class = HEAP_CLASS_UNKNOWN;
		else if (may_be_vtable(space, word))
			naming = heap_name_once(objects, &vtables, word, name_vtable);
		if (naming.class == none && (elements = find_array(space, object)) != 0)
			naming = name_array(objects,
				heap_name_once(objects, &vtables,
					heap_word_or_zero(space, elements), name_vtable));
		heap_set_class(object, naming);
	}
	table_free(&vtables);
}

uint64_t
cxx_length(const struct heap_objects *objects, const struct heap_object *object)
{
	struct heap_space *const space = objects->space;

	if (object->class == HEAP_CLASS_UNKNOWN)
		return NUMBER_UNKNOWN;
	if (!text_ends(heap_class_name(objects, object->class), "[]"))
		return NUMBER_NONE;
	return heap_word_or_zero(space, find_array(space, object) - space->word_size);
}
