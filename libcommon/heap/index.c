#include "heap/index.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"

/* Starts further apart than this are in different clusters, which bounds an object's slots. */
constexpr int CLUSTER_GAP = 64 << 10;

static void
find_clusters(struct heap_index *index, size_t count)
{
	const struct heap_object *const items = index->items;

	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count &&
			items[last + 1].address - items[last].address <= CLUSTER_GAP)
			last++;

		const uint64_t start = items[first].address;
		const size_t slot_count =
			(size_t)((items[last].address - start) >> HEAP_SLOT_SHIFT) + 1;

		vec_push(&index->clusters,
			(struct heap_cluster){ start,
				items[last].address + items[last].size - start, index->slot_count,
				slot_count });
		index->slot_count += slot_count;
		index->span = (struct range){ items[0].address,
			items[last].address + items[last].size };
	}
}

static void
fill_slots(struct heap_index *index)
{
	const struct heap_object *const items = index->items;
	uint32_t *slot = index->slots;
	uint32_t object = 0;

	for (size_t i = 0; i < index->clusters.count; i++) {
		const struct heap_cluster cluster = index->clusters.at[i];

		for (uint64_t j = 0; j < cluster.slot_count; j++) {
			while (items[object].address + items[object].size <=
				cluster.start + (j << HEAP_SLOT_SHIFT))
				object++;
			*slot++ = object;
		}
	}
}

struct heap_index *
heap_index_of(struct heap_objects *objects)
{
	if (objects->index != nullptr)
		return objects->index;

	struct heap_index *const index = allocate(1, sizeof(*index));

	index->items = objects->items;
	find_clusters(index, objects->count);
	index->slots = allocate_huge(index->slot_count, sizeof(*index->slots));
	fill_slots(index);
	objects->index = index;
	return index;
}

void
heap_index_free(struct heap_index *index)
{
	if (index == nullptr)
		return;
	free(index->slots);
	free(index->clusters.at);
	free(index);
}

bool
heap_index_enter(struct heap_index *index, uint64_t address)
{
	const size_t above = sorted_above(
		index->clusters.at, index->clusters.count, sizeof(*index->clusters.at), address);

	if (above == 0 ||
		address - index->clusters.at[above - 1].start >= index->clusters.at[above - 1].size)
		return false;
	index->recent = index->clusters.at[above - 1];
	return true;
}
