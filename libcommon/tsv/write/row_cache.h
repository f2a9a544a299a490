/*
 * Fields that have been spelled out before, kept for the next row that has the same ones. When the
 * memo is full it forgets everything.
 */
#pragma once

#include "base/buffer.h"
#include "base/number.h"

struct memo_key {
	uint64_t context;
	uint64_t item;
};

struct memo_entry {
	struct memo_key key;
	uint64_t *uses;  /* for the caller */
	uint32_t offset; /* into the texts */
	uint32_t length; /* 0 in a free entry */
};

struct memo {
	struct memo_entry *entries; /* open addressing, at most a quarter full */
	size_t mask;
	size_t count;
	struct buffer texts;
	unsigned scale; /* how many times its usual size it may grow */
};

/* A memo stays under 32 MB, or with is_roomy under 1 GB. */
void memo_init(struct memo *, bool is_roomy);

/* This also accepts a memo of all zeros. */
void memo_free(struct memo *);

/* Add a key that is not there. The text must not be empty. Other entries may move, or go. */
void memo_add(struct memo *, struct memo_key, struct text, uint64_t *uses);

static ALWAYS_INLINE size_t
memo_first_slot(const struct memo *memo, struct memo_key key)
{
	return (size_t)((key.item + key.context * 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15 >> 40) &
		memo->mask;
}

/* The key's entry, or a free one. */
static ALWAYS_INLINE struct memo_entry *
memo_find(const struct memo *memo, struct memo_key key)
{
	for (size_t i = memo_first_slot(memo, key);; i = (i + 1) & memo->mask) {
		struct memo_entry *const entry = &memo->entries[i];

		if (likely(entry->key.item == key.item && entry->key.context == key.context) ||
			entry->length == 0)
			return entry;
	}
}

/* It is followed by SLACK. */
static ALWAYS_INLINE struct text
memo_text(const struct memo *memo, const struct memo_entry *entry)
{
	return (struct text){ memo->texts.bytes + entry->offset, entry->length };
}

/* In a loop over many keys, start bringing the entry of a later one, and then its text, into the
 * cache. */
static ALWAYS_INLINE void
memo_look_ahead(const struct memo *memo, const struct memo_key coming[], size_t count)
{
	constexpr size_t ENTRY_LEAD = 16;
	constexpr size_t TEXT_LEAD = 8;
	constexpr int CACHED_TEXTS = 1 << 20;
	constexpr int CACHE_LINE = 64;

	if (memo->texts.length < CACHED_TEXTS || count <= TEXT_LEAD)
		return;
	if (count > ENTRY_LEAD)
		__builtin_prefetch(&memo->entries[memo_first_slot(memo, coming[ENTRY_LEAD])]);

	const struct text text = memo_text(
		memo, &memo->entries[memo_first_slot(memo, coming[TEXT_LEAD])]);

	__builtin_prefetch(text.bytes);
	__builtin_prefetch(text.bytes + min_u64(text.length, CACHE_LINE));
	__builtin_prefetch(text.bytes + min_u64(text.length, 2 * (uint64_t)CACHE_LINE));
	__builtin_prefetch(text.bytes + text.length);
}
