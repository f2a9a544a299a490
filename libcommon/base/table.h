/*
 * The hash table: keys are bytes, and each has a value of one fixed size. Entries lie one after
 * another, in order of arrival, and are named by ids that never change. Pointers to keys and
 * values last only until the next insertion.
 */
#pragma once

#include <stdint.h>

#include "base/compiler.h"
#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct table_slot {
	uint32_t hash;
	uint32_t id; /* 0 if the slot is free */
};

struct table {
	struct table_slot *slots; /* open addressing, at most half full */
	size_t slot_mask;
	size_t count;
	uint64_t *words; /* from an entry's id on: its key's length, its value, its key */
	size_t words_used;
	size_t words_capacity;
	size_t value_words;
};

void table_init(struct table *, size_t value_size);
void table_free(struct table *);

/* The id after this one in order of arrival. Start from 0; 0 comes back after the last. */
uint32_t table_next(const struct table *, uint32_t id);

/* The ids of many keys, added if need be. On a big table it overlaps their cache misses. */
void table_intern_many(struct table *, const struct text keys[], size_t count, uint32_t ids[]);

static ALWAYS_INLINE uint32_t
table_hash(struct text key)
{
	return (uint32_t)XXH3_64bits(key.bytes, key.length);
}

static inline void *
table_value(const struct table *table, uint32_t id)
{
	return &table->words[id + 1];
}

/* The key is followed by SLACK. */
static inline struct text
table_key(const struct table *table, uint32_t id)
{
	return (struct text){ (const char *)&table->words[id + 1 + table->value_words],
		(size_t)table->words[id] };
}

/* Start bringing an entry with a short key into the cache. */
static ALWAYS_INLINE void
table_prefetch(const struct table *table, uint32_t id)
{
	__builtin_prefetch(&table->words[id]);
	__builtin_prefetch(&table->words[id + 7]);
}

/* The key's id, or 0. */
static ALWAYS_INLINE uint32_t
table_find(const struct table *table, struct text key, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		const struct table_slot slot = table->slots[i & table->slot_mask];

		if (slot.id == 0 ||
			(slot.hash == hash && text_equal(table_key(table, slot.id), key)))
			return slot.id;
	}
}

/* The key's value, or NULL if the table lacks the key. */
static inline void *
table_look_up(const struct table *table, struct text key)
{
	const uint32_t id = table_find(table, key, table_hash(key));

	return id != 0 ? table_value(table, id) : nullptr;
}

/* The id of a key, added with a value of zeros if need be. */
uint32_t table_intern(struct table *, struct text key);

/* The key's value, which starts as zeros if the key is new. */
static inline void *
table_get(struct table *table, struct text key)
{
	return table_value(table, table_intern(table, key));
}

/* A number as a key. */
static inline struct text
table_number_key(const uint64_t *number)
{
	return (struct text){ (const char *)number, sizeof(*number) };
}
