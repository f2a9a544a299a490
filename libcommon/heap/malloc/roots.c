/* The roots are in writable memory, but for the heaps, the arenas and the dead parts of stacks. */
#include <stdlib.h>

#include "base/memory.h"
#include "heap/malloc/malloc.h"

/* Each outranks those before it. */
enum { IS_ROOT, IS_DEAD, IS_KEPT, IS_MALLOCS };

static void
add(struct range_list *list, struct range range, uint32_t verdict)
{
	range_list_add(list, (struct ranked_range){ range.from, range.to, verdict, verdict });
}

static void
map_memory(const struct malloc_state *state, struct range_map *map)
{
	const struct heap_space *const space = state->space;
	struct range_list list = {};

	for (size_t i = 0; i < space->regions.count; i++)
		if (heap_region_was_writable(space, &space->regions.at[i]))
			add(&list, region_range(&space->regions.at[i]), IS_ROOT);
	for (size_t i = 0; i < state->heaps.count; i++)
		add(&list, (struct range){ state->heaps.at[i].start, state->heaps.at[i].end },
			IS_MALLOCS);
	/* An arena points to free chunks, and so to the last word of the allocation before each. */
	for (size_t i = 0; i < state->arenas.count; i++)
		add(&list, state->arenas.at[i].memory, IS_MALLOCS);
	for (size_t i = 0; i < state->objects->stacks.count; i++) {
		const struct thread_stack *const stack = &state->objects->stacks.at[i];

		add(&list, (struct range){ stack->memory.from, stack->dead_end }, IS_DEAD);
		for (size_t j = 0; j < countof(stack->kept); j++)
			if (stack->kept[j] != 0)
				add(&list,
					(struct range){
						stack->kept[j], stack->kept[j] + state->word },
					IS_KEPT);
	}
	range_map_build(map, &list);
}

void
malloc_find_roots(const struct malloc_state *state)
{
	struct heap_objects *const objects = state->objects;
	struct range_map map = {};

	map_memory(state, &map);
	stacks_find(state->space, &map, IS_ROOT, &objects->stacks);
	range_map_free(&map);

	map = (struct range_map){};
	map_memory(state, &map);
	objects->root_memory = allocate(map.count, sizeof(*objects->root_memory));
	for (size_t i = 0; i < map.count; i++)
		if (map.values[i] == IS_ROOT || map.values[i] == IS_KEPT)
			objects->root_memory[objects->root_count++] = (struct range){ map.starts[i],
				map.starts[i + 1] };
	range_map_free(&map);
}
