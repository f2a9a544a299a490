/* From any address to the object that holds it, in constant time. */
#pragma once

#include "base/vec.h"
#include "heap/objects.h"

constexpr int HEAP_SLOT_SHIFT = 7;

/* Objects that start close to each other, cut into slots of equal size. */
struct heap_cluster {
	uint64_t start;
	uint64_t size;
	size_t first_slot;
	size_t slot_count; /* the last also stands for the rest of the last object */
};

struct heap_index {
	const struct heap_object *items;
	VEC(struct heap_cluster) clusters;
	struct heap_cluster recent;
	struct range span;
	uint32_t *slots; /* for each, the first object that ends above its start */
	size_t slot_count;
};

/* It lasts until the objects change. */
struct heap_index *heap_index_of(struct heap_objects *);
void heap_index_free(struct heap_index *);

/* Make the cluster of an address the recent one. Returns false if it is in none. */
bool heap_index_enter(struct heap_index *, uint64_t address);

/* The first step of a search: NULL if no object can hold the address. */
static ALWAYS_INLINE const uint32_t *
heap_index_slot(struct heap_index *index, uint64_t address)
{
	const struct heap_cluster *const cluster = &index->recent;

	if (address - cluster->start >= cluster->size &&
		(!range_holds(index->span, address) || !heap_index_enter(index, address)))
		return nullptr;
	return &index->slots[cluster->first_slot +
		min_u64((address - cluster->start) >> HEAP_SLOT_SHIFT, cluster->slot_count - 1)];
}

/* The second step, from what the slot holds. */
static ALWAYS_INLINE uint32_t
heap_index_scan(const struct heap_index *index, uint32_t object, uint64_t address)
{
	while (index->items[object].address + index->items[object].size <= address)
		object++;
	return index->items[object].address <= address ? object : HEAP_NO_OBJECT;
}

static ALWAYS_INLINE uint32_t
heap_index_find(struct heap_index *index, uint64_t address)
{
	const uint32_t *const slot = heap_index_slot(index, address);

	return slot != nullptr ? heap_index_scan(index, *slot, address) : HEAP_NO_OBJECT;
}
