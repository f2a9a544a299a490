/*
 * The numbers of the translations that any process has told of. Each child of a fork translates
 * the same code anew, and qt-record needs memory for every number. Some may be forgotten.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct block_cache_key {
	uint64_t halves[2];
};

struct block_cache_key block_cache_key(const void *translation, size_t size);

/* Returns 0 if there is none. */
uint32_t block_cache_find(struct block_cache_key);

/* Only once the translation is in a channel. */
void block_cache_add(struct block_cache_key, uint32_t number);
