/*
 * The numbers of the translations that any process has told of. Each child of a fork translates
 * the same code anew, and qt-record needs memory for every number. Some may be forgotten.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct memo_key {
	uint64_t halves[2];
};

struct memo_key memo_key(const void *translation, size_t size);

/* Returns 0 if there is none. */
uint32_t memo_find(struct memo_key);

/* Only once the translation is in a lane. */
void memo_add(struct memo_key, uint32_t number);
