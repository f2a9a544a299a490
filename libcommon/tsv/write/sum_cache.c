/* Rows are counted by item while their scope runs, and go to the aggregate when another begins. */
#include "tsv/write/sum_cache.h"

#include "base/memory.h"
#include "tsv/write/aggregate.h"

constexpr size_t SLOTS = 1 << 16;

/* A batch is far shorter than this, so the 32 bits of a counter's rows do not overflow. */
constexpr uint64_t FLUSH_ROWS = UINT64_C(1) << 31;

/* All that the inner loop touches. */
struct counter {
	uint32_t tag; /* its item divided by SLOTS, plus 1; 0 if the slot is not counting */
	uint32_t rows;
	uint64_t series_total;
};

/* The entry for one row of the item that a slot counted last. */
struct cached_entry {
	uint64_t variant_and_item; /* valid once the entry has a key */
	struct aggregate_entry entry;
};

struct sum_cache {

	struct aggregate *aggregate;
	bool has_begun;
	uint64_t scope;
	uint32_t phase;
	uint32_t variant;
	uint64_t unflushed_rows;

	const struct column_def *time_series, *weight_series; /* NULL if there is none */
	size_t series_weight; /* the place of that weight in an entry, or WEIGHTS_LIMIT */

	size_t used_count;
	uint32_t used_slots[SLOTS];
	alignas(64) struct counter counters[SLOTS];
	struct cached_entry cached_entries[SLOTS];
};

struct sum_cache *
sum_cache_open(const struct row_format *format)
{
	struct sum_cache *const cache = pages_resize(nullptr, 0, sizeof(*cache));

	cache->aggregate = aggregate_open(format);
	cache->series_weight = WEIGHTS_LIMIT;
	for (size_t i = 0, weight = 0; i < format->layout->count; i++) {
		const struct column_def *const def = &format->layout->columns[i];

		if (column_is_series(def) && def->column == COL_TIME)
			cache->time_series = def;
		if (column_is_series(def) && column_is_weight(def->column)) {
			cache->weight_series = def;
			cache->series_weight = weight;
		}
		weight += column_is_weight(def->column);
	}
	return cache;
}

void
sum_cache_keep_scopes_apart(struct sum_cache *cache, scope_test *is_over, const void *argument)
{
	aggregate_keep_scopes_apart(cache->aggregate, is_over, argument);
}

static void
flush_slot(struct sum_cache *cache, size_t slot)
{
	struct counter *const counter = &cache->counters[slot];
	struct aggregate_entry entry = cache->cached_entries[slot].entry;

	for (size_t i = 0; i < WEIGHTS_LIMIT; i++)
		entry.weights[i] = i == cache->series_weight ? counter->series_total :
							       entry.weights[i] * counter->rows;
	aggregate_add(cache->aggregate, &entry);
	*counter = (struct counter){};
}

static void
flush(struct sum_cache *cache)
{
	for (size_t i = 0; i < cache->used_count; i++)
		flush_slot(cache, cache->used_slots[i]);
	cache->used_count = 0;
	cache->unflushed_rows = 0;
}

static ALWAYS_INLINE uint32_t
tag_of(uint32_t item)
{
	return item / SLOTS + 1;
}

/* Start counting a row's item. */
static void
admit(struct sum_cache *cache, const struct batch *batch, size_t index)
{
	const uint32_t item = batch->items[index];
	const uint32_t slot = item % SLOTS;
	const uint64_t variant_and_item = (uint64_t)batch->variant << 32 | item;
	struct cached_entry *const cached = &cache->cached_entries[slot];

	if (cache->counters[slot].tag != 0)
		flush_slot(cache, slot);
	else
		cache->used_slots[cache->used_count++] = slot;
	cache->counters[slot].tag = tag_of(item);
	if (cached->variant_and_item != variant_and_item || cached->entry.item_key == 0)
		*cached = (struct cached_entry){ variant_and_item,
			aggregate_entry_of(cache->aggregate, batch, index) };
	if (cache->time_series != nullptr)
		cached->entry.first = column_series(cache->time_series, batch->record)[index];
}

static ALWAYS_INLINE void
count_items(struct sum_cache *cache, const struct batch *batch, bool has_weights)
{
	const uint64_t *const weights = has_weights ?
		column_series(cache->weight_series, batch->record) :
		nullptr;
	const uint32_t *const items = batch->items;

	for (size_t i = 0, count = batch->count; i < count; i++) {
		struct counter *const counter = &cache->counters[items[i] % SLOTS];

		if (unlikely(counter->tag != tag_of(items[i])))
			admit(cache, batch, i);
		counter->rows++;
		if (has_weights)
			counter->series_total += weights[i];
	}
}

void
sum_cache_add_batch(struct sum_cache *cache, const struct batch *batch, bool is_cached)
{
	if (!cache->has_begun || batch->scope != cache->scope || batch->phase != cache->phase) {
		flush(cache);

		aggregate_switch_to(cache->aggregate, batch);
		cache->has_begun = true;
		cache->scope = batch->scope;
		cache->phase = batch->phase;
	}
	if (!is_cached || batch->repeats != nullptr) {
		for (size_t i = 0; i < batch->count; i++) {
			struct aggregate_entry entry = aggregate_entry_of(
				cache->aggregate, batch, i);

			for (size_t j = 0; batch->repeats != nullptr && j < WEIGHTS_LIMIT; j++)
				entry.weights[j] *= batch->repeats[i];
			aggregate_add(cache->aggregate, &entry);
		}
		return;
	}
	if (batch->variant != cache->variant || cache->unflushed_rows > FLUSH_ROWS)
		flush(cache);
	cache->variant = batch->variant;
	cache->unflushed_rows += batch->count;

	/* Two copies of the loop, so that neither tests for the weights. */
	if (cache->weight_series != nullptr)
		count_items(cache, batch, true);
	else
		count_items(cache, batch, false);
}

void
sum_cache_close(struct sum_cache *cache)
{
	if (cache == nullptr)
		return;
	flush(cache);
	aggregate_close(cache->aggregate);
	pages_free(cache, sizeof(*cache));
}
