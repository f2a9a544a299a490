#include "base/rangemap.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"

static bool
wins_over(const struct ranked_range *a, const struct ranked_range *b)
{
	if (a->rank != b->rank)
		return a->rank > b->rank;
	return a->start != b->start ? a->start > b->start : a->end < b->end;
}

static void
push_open(struct range_map *map, struct ranked_range range)
{
	if (unlikely(map->open_count == map->open_capacity))
		map->open = grow(
			map->open, &map->open_capacity, map->open_count + 1, sizeof(range));

	size_t hole = map->open_count++;

	for (; hole > 0 && wins_over(&range, &map->open[(hole - 1) / 2]); hole = (hole - 1) / 2)
		map->open[hole] = map->open[(hole - 1) / 2];
	map->open[hole] = range;
}

static void
pop_open(struct range_map *map)
{
	struct ranked_range *const heap = map->open;
	const size_t count = --map->open_count;
	size_t hole = 0;

	for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
		child += child + 1 < count && wins_over(&heap[child + 1], &heap[child]);
		if (!wins_over(&heap[child], &heap[count]))
			break;
		heap[hole] = heap[child];
	}
	if (hole < count)
		heap[hole] = heap[count];
}

/* From this address on, the range on top of the heap holds. */
static ALWAYS_INLINE void
mark(struct range_map *map, uint64_t address)
{
	const uint32_t value = map->open_count > 0 ? map->open[0].value : RANGE_MAP_NONE;

	if (map->count > 0 && map->starts[map->count - 1] == address)
		map->count--;
	if (map->count > 0 && map->values[map->count - 1] == value)
		return;
	if (unlikely(map->count == map->capacity))
		range_map_reserve(map, map->count + 1);
	map->starts[map->count] = address;
	map->is_resumed[map->count] = map->open_count > 0 && map->open[0].start != address;
	map->values[map->count++] = value;
}

static ALWAYS_INLINE void
close_through(struct range_map *map, uint64_t address)
{
	while (map->open_count > 0 && map->open[0].end <= address) {
		const uint64_t end = map->open[0].end;

		while (map->open_count > 0 && map->open[0].end <= end)
			pop_open(map);
		mark(map, end);
	}
}

void
range_map_reserve(struct range_map *map, size_t count)
{
	size_t capacities[] = { map->capacity, map->capacity };

	map->starts = grow(map->starts, &capacities[0], count, sizeof(*map->starts));
	map->is_resumed = grow(map->is_resumed, &capacities[1], count, sizeof(bool));
	map->values = grow(map->values, &map->capacity, count, sizeof(*map->values));
}

void
range_map_add(struct range_map *map, struct ranked_range range)
{
	if (range.start >= range.end)
		return;
	close_through(map, range.start);
	push_open(map, range);
	mark(map, range.start);
}

void
range_map_finish(struct range_map *map)
{
	close_through(map, UINT64_MAX);
	free(map->open);
	map->open = nullptr;
	if (map->count == 0)
		return;

	range_map_reserve(map, map->count + RANGE_MAP_STEPS);
	memset(&map->starts[map->count], 0xff, RANGE_MAP_STEPS * sizeof(*map->starts));
	map->lowest = map->starts[0];
	map->span = map->starts[map->count - 1] - map->lowest;
	while (map->span >> map->shift > map->count)
		map->shift++;

	const size_t last = (size_t)(map->span >> map->shift) + 1;

	/* Count the starts that are new at each step, and then add them up. */
	map->guide = allocate(last + 1, sizeof(*map->guide));
	for (size_t i = 1; i < map->count; i++)
		map->guide[((map->starts[i] - map->starts[0] - 1) >> map->shift) + 1]++;
	for (size_t i = 1; i <= last; i++)
		map->guide[i] += map->guide[i - 1];
}

void
range_list_add(struct range_list *list, struct ranked_range range)
{
	vec_push(&list->ranges, range);
}

void
range_map_build(struct range_map *map, struct range_list *list)
{
	uint32_t *const order = sort_order(
		list->ranges.at, list->ranges.count, sizeof(*list->ranges.at));

	for (size_t i = 0; i < list->ranges.count; i++)
		range_map_add(map, list->ranges.at[order[i]]);
	range_map_finish(map);
	free(order);
	free(list->ranges.at);
	*list = (struct range_list){};
}

void
range_map_free(struct range_map *map)
{
	free(map->starts);
	free(map->values);
	free(map->is_resumed);
	free(map->guide);
	free(map->open);
	*map = (struct range_map){};
}
