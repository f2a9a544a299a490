#include "tsv/write/row_cache.h"

#include "base/memory.h"

constexpr int FIRST_ENTRIES = 1 << 9;
constexpr size_t ENTRIES_LIMIT = 1 << 19;
constexpr size_t TEXTS_LIMIT = 8 << 20;
constexpr int ROOMY_SCALE = 32;

static size_t
entries_size(const struct memo *memo)
{
	return (memo->mask + 1) * sizeof(struct memo_entry);
}

void
memo_init(struct memo *memo, bool is_roomy)
{
	*memo = (struct memo){ .mask = FIRST_ENTRIES - 1, .scale = is_roomy ? ROOMY_SCALE : 1 };
	memo->entries = pages_resize(nullptr, 0, entries_size(memo));
	buffer_grow(&memo->texts, 0);
}

void
memo_free(struct memo *memo)
{
	pages_free(memo->entries, entries_size(memo));
	buffer_free(&memo->texts);
}

static void
double_entries(struct memo *memo)
{
	const struct memo old = *memo;

	memo->mask = 2 * old.mask + 1;
	memo->entries = pages_resize(nullptr, 0, entries_size(memo));
	for (size_t i = 0; i <= old.mask; i++)
		if (old.entries[i].length > 0)
			*memo_find(memo, old.entries[i].key) = old.entries[i];
	pages_free(old.entries, entries_size(&old));
}

void
memo_add(struct memo *memo, struct memo_key key, struct text text, uint64_t *uses)
{
	if (memo->count / memo->scale == ENTRIES_LIMIT / 4 ||
		memo->texts.length / memo->scale > TEXTS_LIMIT) {
		memset(memo->entries, 0, entries_size(memo));
		memo->count = memo->texts.length = 0;
	}
	if (++memo->count > (memo->mask + 1) / 4)
		double_entries(memo);

	struct memo_entry *const entry = memo_find(memo, key);

	entry->key = key;
	entry->uses = uses;
	entry->offset = (uint32_t)memo->texts.length;
	entry->length = (uint32_t)text.length;
	buffer_add(&memo->texts, text);
}
