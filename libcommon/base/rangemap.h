/*
 * A fixed map from addresses to numbers, built from ranges that may overlap. Where they do, the
 * highest rank wins, and then the innermost. All zeros is an empty map.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

#define RANGE_MAP_NONE UINT32_MAX

struct ranked_range {
	uint64_t start;
	uint64_t end;
	uint32_t value;
	uint32_t rank;
};

struct range_map {
	/* Each value holds from its start to the next. The last is RANGE_MAP_NONE. */
	uint64_t *starts;
	uint32_t *values;
	size_t count, capacity;

	/* For each 2^shift addresses from the first start on, the last start at or below them. */
	uint32_t *guide;
	unsigned shift;
	uint64_t span;

	struct ranked_range *open; /* while it is built: a heap, with the winner on top */
	size_t open_count, open_capacity;
};

/* Ranges in any order, gathered for range_map_build. All zeros is an empty list. */
struct range_list {
	struct ranked_range *ranges;
	size_t count, capacity;
};

void range_list_add(struct range_list *, struct ranked_range);

/* Build a map from a list, which is left empty. */
void range_map_build(struct range_map *, struct range_list *);

/* Or, with less memory, from ranges that come in order of their starts. */
void range_map_reserve(struct range_map *, size_t count);
void range_map_add(struct range_map *, struct ranked_range);
void range_map_finish(struct range_map *);

void range_map_free(struct range_map *);

static ALWAYS_INLINE uint32_t
range_map_find(const struct range_map *map, uint64_t address)
{
	if (map->count == 0 || address - map->starts[0] >= map->span)
		return RANGE_MAP_NONE;

	const uint32_t *const guide = &map->guide[(address - map->starts[0]) >> map->shift];
	size_t index = guide[0];

	for (size_t count = guide[1] - guide[0] + 1; count > 1; count -= count / 2)
		index += map->starts[index + count / 2] <= address ? count / 2 : 0;
	return map->values[index];
}
