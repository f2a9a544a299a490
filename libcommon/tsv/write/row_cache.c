#include "tsv/write/row_cache.h"

#include "base/memory.h"

constexpr int FIRST_ENTRIES = 1 << 9;
constexpr size_t ENTRIES_LIMIT = 1 << 19;
constexpr size_t TEXTS_LIMIT = 8 << 20;
constexpr int ROOMY_SCALE = 32;

static size_t
entries_size(const struct row_cache *row_cache)
{
	return (row_cache->mask + 1) * sizeof(struct row_cache_entry);
}

void
row_cache_init(struct row_cache *row_cache, bool is_roomy)
{
	*row_cache = (struct row_cache){ .mask = FIRST_ENTRIES - 1,
		.scale = is_roomy ? ROOMY_SCALE : 1 };
	row_cache->entries = pages_resize(nullptr, 0, entries_size(row_cache));
	buffer_grow(&row_cache->texts, 0);
}

void
row_cache_free(struct row_cache *row_cache)
{
	pages_free(row_cache->entries, entries_size(row_cache));
	buffer_free(&row_cache->texts);
}

static void
double_entries(struct row_cache *row_cache)
{
	const struct row_cache old = *row_cache;

	row_cache->mask = 2 * old.mask + 1;
	row_cache->entries = pages_resize(nullptr, 0, entries_size(row_cache));
	for (size_t i = 0; i <= old.mask; i++)
		if (old.entries[i].length > 0)
			*row_cache_find(row_cache, old.entries[i].key) = old.entries[i];
	pages_free(old.entries, entries_size(&old));
}

void
row_cache_add(struct row_cache *row_cache, struct cache_key key, struct text text, uint64_t *uses)
{
	if (row_cache->count / row_cache->scale == ENTRIES_LIMIT / 4 ||
		row_cache->texts.length / row_cache->scale > TEXTS_LIMIT) {
		memset(row_cache->entries, 0, entries_size(row_cache));
		row_cache->count = row_cache->texts.length = 0;
	}
	if (++row_cache->count > (row_cache->mask + 1) / 4)
		double_entries(row_cache);

	struct row_cache_entry *const entry = row_cache_find(row_cache, key);

	entry->key = key;
	entry->uses = uses;
	entry->offset = (uint32_t)row_cache->texts.length;
	entry->length = (uint32_t)text.length;
	buffer_add(&row_cache->texts, text);
}
