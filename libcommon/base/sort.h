/* Sort by a 64-bit key, without moving the items. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * The indexes of some items, each of which starts with its uint64_t key, in order of those keys;
 * for free(). Equal keys keep their order.
 */
uint32_t *sort_order(const void *items, size_t count, size_t item_size)
	__attribute__((returns_nonnull));
