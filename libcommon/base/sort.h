/* Sort by a 64-bit key. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * The indexes of some items, each of which starts with its uint64_t key, in order of those keys;
 * for free(). Equal keys keep their order.
 */
[[gnu::returns_nonnull]] uint32_t *sort_order(const void *items, size_t count, size_t item_size);

/* Put such items in that order. */
void sort_items(void *items, size_t count, size_t item_size);

/* Among such items in order, the index of the first whose key is higher than this, or count. */
size_t sorted_above(const void *items, size_t count, size_t item_size, uint64_t key);
