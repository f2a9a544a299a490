/*
 * A fixed map from addresses to numbers, built from ranges that may overlap. Where they do, the
 * highest rank wins, and then the innermost. All zeros is an empty map.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/vec.h"

constexpr uint32_t RANGE_MAP_NONE = UINT32_MAX;

constexpr uint64_t RANGE_MAP_RESUMED = UINT64_MAX;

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
	bool *is_resumed; /* a start is where an inner range ended, and not that of the value's own
			   */
	size_t count, capacity;

	/* For each 2^shift addresses from the first start on, the last start at or below them. */
	uint32_t *guide;
	unsigned shift;
	uint64_t lowest;
	uint64_t span;

	struct ranked_range *open; /* while it is built: a heap, with the winner on top */
	size_t open_count, open_capacity;
};

/* Ranges in any order, gathered for range_map_build. All zeros is an empty list. */
struct range_list {
	VEC(struct ranked_range) ranges;
};

void range_list_add(struct range_list *, struct ranked_range);

/* Build a map from a list, which is left empty. */
void range_map_build(struct range_map *, struct range_list *);

/* Or, with less memory, from ranges that come in order of their starts. */
void range_map_reserve(struct range_map *, size_t count);
void range_map_add(struct range_map *, struct ranked_range);
void range_map_finish(struct range_map *);

void range_map_free(struct range_map *);

/* The last steps of a search go through this many starts, so as many UINT64_MAX follow the last. */
constexpr int RANGE_MAP_STEPS = 8;

static ALWAYS_INLINE void
range_map_prefetch(const struct range_map *map, uint64_t address)
{
	if (address - map->lowest >= map->span)
		return;

	const size_t index = map->guide[(address - map->lowest) >> map->shift];

	__builtin_prefetch(&map->starts[index + RANGE_MAP_STEPS / 2]);
	__builtin_prefetch(&map->values[index]);
}

/* *start is where the value's range starts, or RANGE_MAP_RESUMED if that is no longer at hand. */
static ALWAYS_INLINE uint32_t
range_map_find_with_start(const struct range_map *map, uint64_t address, uint64_t *start)
{
	if (address - map->lowest >= map->span)
		return RANGE_MAP_NONE;

	const uint32_t *const guide = &map->guide[(address - map->lowest) >> map->shift];
	const uint64_t *const starts = map->starts;
	size_t index = guide[0];

	for (size_t count = guide[1] - guide[0] + 1; unlikely(count > RANGE_MAP_STEPS);
		count -= count / 2)
		index += starts[index + count / 2] <= address ? count / 2 : 0;
	/* A fixed number of steps leaves no branch to mispredict. */
	index += 4 * (size_t)(starts[index + 4] <= address);
	index += 2 * (size_t)(starts[index + 2] <= address);
	index += (size_t)(starts[index + 1] <= address);
	*start = map->is_resumed[index] ? RANGE_MAP_RESUMED : starts[index];
	return map->values[index];
}

static ALWAYS_INLINE uint32_t
range_map_find(const struct range_map *map, uint64_t address)
{
	uint64_t start;

	return range_map_find_with_start(map, address, &start);
}
