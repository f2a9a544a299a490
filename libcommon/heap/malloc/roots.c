/* The roots are in writable memory, but for the heaps, the arenas and the dead parts of stacks. */
#include <elf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "heap/malloc/malloc.h"

enum { IS_ROOT, IS_NO_ROOT };

static const struct {
	unsigned machine;
	unsigned stack_pointer; /* among the registers */
	unsigned red_zone;      /* bytes below it that a function may use */
} machines[] = {
	{ EM_X86_64, 19, 128 },
	{ EM_386, 15, 0 },
	{ EM_AARCH64, 31, 0 },
};

static void
add(struct range_list *list, struct range range, uint32_t verdict)
{
	range_list_add(list, (struct ranked_range){ range.from, range.to, verdict, verdict });
}

/*
 * Below a stack pointer there may be other data, unless the mapping is the main stack or has a
 * guard.
 */
static bool
is_only_stack(const struct heap_space *space, const struct sym_region *region)
{
	const struct sym_region *const below = heap_region_at(space, region->start - 1);

	return range_holds(region_range(region), space->in_main_stack) ||
		(below != nullptr && !region_may_be_file(below) && !region_is_writable(below) &&
			!region_may_be_file(region));
}

/* In a mapping with several stack pointers, only what is below them all is dead. */
static void
add_dead_stacks(const struct heap_space *space, size_t machine, struct range_list *list)
{
	uint64_t *const lowest = allocate(space->regions.count, sizeof(*lowest));

	for (size_t i = 0; i < space->thread_count; i++) {
		const uint64_t pointer =
			space->threads[i].registers[machines[machine].stack_pointer] -
			machines[machine].red_zone;
		const uint32_t id = range_map_find(&space->region_ids, pointer);

		if (id != RANGE_MAP_NONE && (lowest[id] == 0 || pointer < lowest[id]))
			lowest[id] = pointer;
	}
	for (size_t i = 0; i < space->regions.count; i++)
		if (lowest[i] > space->regions.at[i].start &&
			is_only_stack(space, &space->regions.at[i]))
			add(list, (struct range){ space->regions.at[i].start, lowest[i] },
				IS_NO_ROOT);
	free(lowest);
}

void
malloc_find_roots(const struct malloc_state *state)
{
	const struct heap_space *const space = state->space;
	struct heap_objects *const objects = state->objects;
	struct range_list list = {};
	struct range_map map = {};

	for (size_t i = 0; i < space->regions.count; i++)
		if (heap_region_was_writable(space, &space->regions.at[i]))
			add(&list, region_range(&space->regions.at[i]), IS_ROOT);
	for (size_t i = 0; i < state->heaps.count; i++)
		add(&list, (struct range){ state->heaps.at[i].start, state->heaps.at[i].end },
			IS_NO_ROOT);
	/* An arena points to free chunks, and so to the last word of the allocation before each. */
	for (size_t i = 0; i < state->arenas.count; i++)
		add(&list, state->arenas.at[i].memory, IS_NO_ROOT);
	for (size_t i = 0; i < countof(machines); i++)
		if (machines[i].machine == space->machine)
			add_dead_stacks(space, i, &list);

	range_map_build(&map, &list);
	objects->root_memory = allocate(map.count, sizeof(*objects->root_memory));
	for (size_t i = 0; i < map.count; i++)
		if (map.values[i] == IS_ROOT)
			objects->root_memory[objects->root_count++] = (struct range){ map.starts[i],
				map.starts[i + 1] };
	range_map_free(&map);
}
