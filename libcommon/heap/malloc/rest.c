#include "heap/malloc/rest.h"

#include <inttypes.h>

#include "heap/malloc/malloc.h"
#include "heap/mapped.h"

/* Less than this is what any process has, and is not worth a word. */
constexpr uint64_t NOTABLE_SIZE = 4 << 20;

/* Each outranks those before it. */
enum part { IN_MAPPING, IN_RESERVE, IN_STACK, IN_MAIN_HEAP, IN_THREAD_HEAP, IN_HEADER, IN_MMAP };

static bool
is_private_and_writable(const struct sym_region *region)
{
	return region_is_writable(region) && region->perms[3] != 's' &&
		!text_starts(region->name, "/dev/zero (") && !text_starts(region->name, "/SYSV");
}

static void
add(struct range_list *list, struct range range, enum part part)
{
	range_list_add(list, (struct ranked_range){ range.from, range.to, part, part });
}

/* A thread's heap that has shrunk stays writable up to its old end. */
static void
add_heap(struct range_list *list, const struct heap_space *space, const struct malloc_heap *heap)
{
	static const enum part parts[] = { [MALLOC_MAIN] = IN_MAIN_HEAP,
		[MALLOC_THREAD] = IN_THREAD_HEAP,
		[MALLOC_MMAP] = IN_MMAP };
	const struct sym_region *const last = heap_region_at(space, heap->end - 1);

	add(list, (struct range){ heap->start, heap->end }, parts[heap->kind]);
	if (heap->kind != MALLOC_THREAD)
		return;
	add(list, (struct range){ heap->start, heap->first_chunk }, IN_HEADER);
	if (last != nullptr && last->start == heap->start)
		add(list, region_range(last), IN_RESERVE);
}

void
malloc_map_parts(const struct malloc_state *state)
{
	const struct heap_space *const space = state->space;
	struct heap_objects *const objects = state->objects;
	struct range_list list = {};

	for (size_t i = 0; i < space->regions.count; i++)
		if (is_private_and_writable(&space->regions.at[i]))
			add(&list, region_range(&space->regions.at[i]), IN_MAPPING);
	for (size_t i = 0; i < objects->stacks.count; i++)
		add(&list, objects->stacks.at[i].memory, IN_STACK);
	for (size_t i = 0; i < state->heaps.count; i++)
		add_heap(&list, space, &state->heaps.at[i]);
	range_map_build(&objects->parts, &list);
}

struct walker {
	struct heap_objects *objects;
	memory_visitor *visit;
	void *argument;
	uint32_t free, overhead, stack, data, mapping; /* classes */
};

static void
emit(const struct walker *walker, struct range range, uint32_t class, enum malloc_kind kind)
{
	if (range.from < range.to)
		walker->visit(walker->argument,
			&(struct heap_object){
				range.from, range.to - range.from, class, .kind = (uint16_t)kind },
			HEAP_NO_OBJECT);
}

/* A binary's .bss may have merged with the mapping after it. */
static void
emit_mapping(const struct walker *walker, struct range range)
{
	const struct heap_module *const module =
		heap_place_at(walker->objects->files, range.from).module;
	const uint64_t data_end = module != nullptr ?
		min_u64(module->range.to + -module->range.to % HEAP_PAGE, range.to) :
		range.from;

	emit(walker, (struct range){ range.from, data_end }, walker->data, MALLOC_NONE);
	emit(walker, (struct range){ data_end, range.to }, walker->mapping, MALLOC_NONE);
}

/* The guard of a stack is no part of it. */
static void
emit_regions(const struct walker *walker, struct range range, enum part part)
{
	const struct sym_region *region;

	for (; range.from < range.to &&
		(region = heap_region_at(walker->objects->space, range.from)) != nullptr;
		range.from = region->end) {
		const struct range piece = { range.from, min_u64(region->end, range.to) };

		if (part == IN_MAPPING)
			emit_mapping(walker, piece);
		else if (is_private_and_writable(region))
			emit(walker, piece, walker->stack, MALLOC_NONE);
	}
}

/* Before an allocation is its size, and before that is free memory if a chunk fits there. */
static void
emit_between(const struct walker *walker, struct range range, enum part part, bool has_object_after)
{
	const struct heap_space *const space = walker->objects->space;
	const enum malloc_kind kind = part == IN_MAIN_HEAP ? MALLOC_MAIN : MALLOC_THREAD;
	const uint64_t header = has_object_after ? range.to - space->word_size : range.to;

	if (part == IN_MAPPING || part == IN_STACK) {
		emit_regions(walker, range, part);
	} else if (part == IN_MMAP) {
		emit(walker, range, walker->overhead, MALLOC_MMAP);
	} else if (part == IN_HEADER || range.to - range.from <= 4 * (uint64_t)space->word_size) {
		emit(walker, range, walker->overhead, kind);
	} else {
		emit(walker, (struct range){ range.from, header },
			space->is_damaged ? HEAP_CLASS_UNKNOWN : walker->free, kind);
		emit(walker, (struct range){ header, range.to }, walker->overhead, kind);
	}
}

void
malloc_visit_all(struct heap_objects *objects, memory_visitor *visit, void *argument)
{
	struct table *const classes = &objects->classes;
	const struct walker walker = { objects, visit, argument,
		table_intern(classes, text_of("(free)")),
		table_intern(classes, text_of("(overhead)")),
		table_intern(classes, text_of("(stack)")), table_intern(classes, text_of("(data)")),
		table_intern(classes, text_of("(mapping)")) };
	const struct range_map *const parts = &objects->parts;
	uint32_t next = 0;
	uint64_t at = 0;

	for (size_t i = 0; i < parts->count; i++) {
		if (parts->values[i] == RANGE_MAP_NONE)
			continue;
		at = max_u64(at, parts->starts[i]);
		for (; next < objects->count && objects->items[next].address < parts->starts[i + 1];
			next++) {
			const struct heap_object *const object = &objects->items[next];

			if (at < object->address)
				emit_between(&walker, (struct range){ at, object->address },
					parts->values[i], true);
			visit(argument, object, next);
			at = object->address + object->size;
		}
		if (at < parts->starts[i + 1])
			emit_between(&walker, (struct range){ at, parts->starts[i + 1] },
				parts->values[i], false);
	}
}

/* Pages that were never touched are holes in a kernel's core, and are not copied from a process. */
static uint64_t
count_touched(const struct heap_space *space, struct range range)
{
	const struct heap_extent *extent;
	uint64_t count = 0;

	for (; range.from < range.to &&
		(extent = heap_extent_above(space, range.from)) != nullptr &&
		extent->start < range.to;
		range.from = extent->start + extent->size)
		if (extent->bytes != nullptr)
			count += min_u64(extent->start + extent->size, range.to) -
				max_u64(extent->start, range.from);
	return count;
}

uint64_t
malloc_written_bytes(const struct heap_space *space, struct range range)
{
	return space->source == HEAP_PROCESS ? count_touched(space, range) : NUMBER_UNKNOWN;
}

/* gcore saves all of each stack, so its stacks do not count. */
static uint64_t
count_in_use(const struct heap_objects *objects)
{
	const struct range_map *const parts = &objects->parts;
	uint64_t count = 0;

	for (size_t i = 0; i < parts->count; i++)
		if (parts->values[i] != RANGE_MAP_NONE &&
			(parts->values[i] != IN_STACK || !objects->space->is_gcore))
			count += count_touched(objects->space,
				(struct range){ parts->starts[i], parts->starts[i + 1] });
	return count;
}

void
malloc_note_rest(const struct heap_objects *objects)
{
	constexpr double MEGABYTE = 1e6;
	const uint64_t in_use = count_in_use(objects);
	uint64_t sum = 0;

	for (size_t i = 0; i < objects->count && 2 * sum < in_use; i++)
		sum += objects->items[i].size;
	if (2 * sum < in_use && in_use - sum >= NOTABLE_SIZE && !objects->space->is_damaged)
		report_add(objects->space->report, STATUS_OK,
			"%s: its allocations are %.1f MB of the %.1f MB of private memory in use; --all lists the rest",
			objects->space->name, (double)sum / MEGABYTE, (double)in_use / MEGABYTE);
}
