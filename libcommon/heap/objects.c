#include "heap/objects.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "heap/index.h"

static const struct heap_runtime *
runtime_of(enum heap_source source)
{
	switch (source) {
	case HEAP_GCJ_DUMP:
		return &heap_runtime_gcj;
	case HEAP_HPROF:
		return &heap_runtime_hprof;
	case HEAP_V8_SNAPSHOT:
		return &heap_runtime_snapshot;
	default:
		return &heap_runtime_malloc;
	}
}

struct heap_objects *
heap_objects_open(struct heap_space *space, const char *root, bool with_classes)
{
	struct heap_objects *const objects = allocate(1, sizeof(*objects));

	objects->runtime = runtime_of(space->source);
	objects->space = space;
	objects->files = heap_files_open(space, &(struct sym_options){ .root = root });
	table_init(&objects->classes, 0);
	if (objects->runtime->read(objects, with_classes))
		return objects;
	heap_objects_close(objects);
	return nullptr;
}

void
heap_objects_close(struct heap_objects *objects)
{
	if (objects == nullptr)
		return;
	if (objects->runtime->close != nullptr)
		objects->runtime->close(objects);
	heap_files_close(objects->files, objects->count, "row", HEAP_CLASSES);
	heap_index_free(objects->index);
	pages_free(objects->items, objects->capacity * sizeof(*objects->items));
	table_free(&objects->classes);
	free(objects->root_memory);
	free(objects->stacks.at);
	range_map_free(&objects->parts);
	free(objects->counts);
	free(objects);
}

uint32_t
heap_objects_find(const struct heap_objects *objects, uint64_t address)
{
	for (uint32_t i = 0; i < objects->count; i++) {
		const struct heap_object *const object = &objects->items[i];
		const bool has_extent = !objects->runtime->has_ids &&
			object->size != NUMBER_UNKNOWN;

		if (address - object->address < (has_extent ? object->size : 1))
			return i;
	}
	return HEAP_NO_OBJECT;
}

void
heap_objects_grow(struct heap_objects *objects)
{
	const size_t capacity = (size_t)min_u64(
		max_u64(2 * objects->capacity, HEAP_PAGE), HEAP_OBJECTS_LIMIT);

	if (capacity == objects->capacity)
		out_of_memory();
	objects->items = pages_resize(objects->items, objects->capacity * sizeof(*objects->items),
		capacity * sizeof(*objects->items));
	objects->capacity = capacity;
}

/* Objects that follow each other both in the list and in one page. */
struct run {
	uint64_t address;
	uint32_t first;
	uint32_t count;
};

/*
 * A collector lists its objects page by page, so there are a hundred times fewer runs to sort.
 * Returns false if runs interleave, so that the objects are still out of order.
 */
static bool
sort_runs(struct heap_objects *objects, uint64_t page_size)
{
	struct heap_object *const items = objects->items;
	struct run *runs = nullptr;
	size_t count = 0;
	size_t capacity = 0;
	bool is_sorted = true;

	for (uint32_t first = 0, end = 1; first < objects->count; first = end++) {
		while (end < objects->count && items[end].address > items[end - 1].address &&
			(items[end].address ^ items[first].address) < page_size)
			end++;
		runs = grow(runs, &capacity, count + 1, sizeof(*runs));
		runs[count++] = (struct run){ items[first].address, first, end - first };
	}

	uint32_t *const order = sort_order(runs, count, sizeof(*runs));
	struct heap_object *to = pages_resize(nullptr, 0, objects->capacity * sizeof(*items));

	objects->items = to;
	for (size_t i = 0; i < count; i++) {
		const struct run *const run = &runs[order[i]];

		is_sorted &= i == 0 || to[-1].address <= run->address;
		to = mempcpy(to, items + run->first, run->count * sizeof(*items));
	}
	pages_free(items, objects->capacity * sizeof(*items));
	free(order);
	free(runs);
	return is_sorted;
}

void
heap_objects_sort(struct heap_objects *objects)
{
	uint64_t reach = 0;
	bool has_overlaps = false;

	if (objects->count > 0 && !sort_runs(objects, HEAP_PAGE))
		(void)sort_runs(objects, 1);
	for (size_t i = 0; i < objects->count; i++) {
		struct heap_object *const object = &objects->items[i];

		if (likely(object->address >= reach)) {
			reach = object->address + object->size;
			continue;
		}
		if (!has_overlaps)
			heap_space_damage(objects->space,
				"the object at %#" PRIx64 " overlaps another", object->address);
		has_overlaps = objects->is_partial = true;
		object->class = HEAP_DROPPED;
	}
	if (has_overlaps)
		heap_objects_sweep(objects);
}

void
heap_objects_sweep(struct heap_objects *objects)
{
	size_t kept = 0;

	for (size_t i = 0; i < objects->count; i++)
		if (objects->items[i].class != HEAP_DROPPED)
			objects->items[kept++] = objects->items[i];
	objects->count = kept;
	heap_index_free(objects->index);
	objects->index = nullptr;
}

struct heap_naming
heap_name_once(
	struct heap_objects *objects, struct table *namings, uint64_t pointer, heap_namer *namer)
{
	const struct text key = table_number_key(&pointer);
	const struct heap_naming *const known = table_look_up(namings, key);

	if (likely(known != nullptr))
		return *known;
	(void)heap_files_take_missing(objects->files);

	struct heap_naming naming = { namer(objects, pointer), nullptr };

	if (naming.class == HEAP_CLASS_UNKNOWN)
		naming.unresolved = heap_files_take_missing(objects->files);
	*(struct heap_naming *)table_get(namings, key) = naming;
	return naming;
}
