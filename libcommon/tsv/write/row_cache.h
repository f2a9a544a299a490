/*
 * Fields that have been formatted before, kept for the next row that has the same ones. When the
 * cache is full it forgets everything.
 */
#pragma once

#include "base/buffer.h"
#include "base/number.h"

struct cache_key {
	uint64_t context;
	uint64_t item;
};

struct row_cache_entry {
	struct cache_key key;
	uint64_t *uses;  /* for the caller */
	uint32_t offset; /* into the texts */
	uint32_t length; /* 0 in a free entry */
};

struct row_cache {
	struct row_cache_entry *entries; /* open addressing, at most a quarter full */
	size_t mask;
	size_t count;
	struct buffer texts;
	unsigned scale; /* how many times its usual size it may grow */
};

/* A cache stays under 32 MB, or with is_roomy under 1 GB. */
void row_cache_init(struct row_cache *, bool is_roomy);

/* This also accepts a cache of all zeros. */
void row_cache_free(struct row_cache *);

/* Add a key that is not there. The text must not be empty. Other entries may move, or go. */
void row_cache_add(struct row_cache *, struct cache_key, struct text, uint64_t *uses);

static ALWAYS_INLINE size_t
row_cache_first_slot(const struct row_cache *row_cache, struct cache_key key)
{
	return (size_t)((key.item + key.context * 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15 >> 40) &
		row_cache->mask;
}

/* The key's entry, or a free one. */
static ALWAYS_INLINE struct row_cache_entry *
row_cache_find(const struct row_cache *row_cache, struct cache_key key)
{
	for (size_t i = row_cache_first_slot(row_cache, key);; i = (i + 1) & row_cache->mask) {
		struct row_cache_entry *const entry = &row_cache->entries[i];

		if (likely(entry->key.item == key.item && entry->key.context == key.context) ||
			entry->length == 0)
			return entry;
	}
}

/* It is followed by SLACK. */
static ALWAYS_INLINE struct text
row_cache_text(const struct row_cache *row_cache, const struct row_cache_entry *entry)
{
	return (struct text){ row_cache->texts.bytes + entry->offset, entry->length };
}

/* In a loop over many keys, start bringing the entry of a later one, and then its text, into the
 * cache. */
static ALWAYS_INLINE void
row_cache_look_ahead(
	const struct row_cache *row_cache, const struct cache_key coming[], size_t count)
{
	constexpr size_t ENTRY_LEAD = 16;
	constexpr size_t TEXT_LEAD = 8;
	constexpr int CACHED_TEXTS = 1 << 20;
	constexpr int CACHE_LINE = 64;

	if (row_cache->texts.length < CACHED_TEXTS || count <= TEXT_LEAD)
		return;
	if (count > ENTRY_LEAD)
		__builtin_prefetch(
			&row_cache->entries[row_cache_first_slot(row_cache, coming[ENTRY_LEAD])]);

	const struct text text = row_cache_text(
		row_cache, &row_cache->entries[row_cache_first_slot(row_cache, coming[TEXT_LEAD])]);

	__builtin_prefetch(text.bytes);
	__builtin_prefetch(text.bytes + min_u64(text.length, CACHE_LINE));
	__builtin_prefetch(text.bytes + min_u64(text.length, 2 * (uint64_t)CACHE_LINE));
	__builtin_prefetch(text.bytes + text.length);
}
