/* Rows are counted by item while their scope runs, and go to the ledger when it gives way. */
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
struct spelling {
	uint64_t variant_and_item; /* valid once the entry has a key */
	struct aggregate_entry entry;
};

struct sum_cache {
	const struct layout *layout;
	struct aggregate *aggregate;
	bool has_begun;
	uint64_t scope;
	uint32_t phase;
	uint32_t variant;
	uint64_t unflushed_rows;

	size_t time_series; /* their places in a batch, or SERIES_LIMIT */
	size_t weight_series;
	size_t series_weight; /* the place of that weight in an entry, or WEIGHTS_LIMIT */

	size_t used_count;
	uint32_t used_slots[SLOTS];
	alignas(64) struct counter counters[SLOTS];
	struct spelling spellings[SLOTS];
};

struct sum_cache *
sum_cache_open(const struct row_format *format)
{
	struct sum_cache *const sum_cache = pages_resize(nullptr, 0, sizeof(*sum_cache));

	sum_cache->layout = format->layout;
	sum_cache->aggregate = aggregate_open(format);
	return sum_cache;
}

void
sum_cache_keep_scopes_apart(struct sum_cache *sum_cache, scope_test *is_over, const void *argument)
{
	aggregate_keep_scopes_apart(sum_cache->aggregate, is_over, argument);
}

static void
find_series(struct sum_cache *sum_cache, const struct batch *batch)
{
	const struct layout *const layout = sum_cache->layout;

	sum_cache->time_series = batch_series_index(batch, COL_TIME);
	sum_cache->weight_series = SERIES_LIMIT;
	sum_cache->series_weight = WEIGHTS_LIMIT;
	for (size_t i = 0, weight = 0; i < layout->count;
		weight += column_is_weight(layout->columns[i++])) {
		if (column_is_weight(layout->columns[i]) &&
			batch_series_index(batch, layout->columns[i]) < SERIES_LIMIT) {
			sum_cache->weight_series = batch_series_index(batch, layout->columns[i]);
			sum_cache->series_weight = weight;
		}
	}
}

static void
flush_slot(struct sum_cache *sum_cache, size_t slot)
{
	struct counter *const counter = &sum_cache->counters[slot];
	struct aggregate_entry entry = sum_cache->spellings[slot].entry;

	for (size_t i = 0; i < WEIGHTS_LIMIT; i++)
		entry.weights[i] = i == sum_cache->series_weight ? counter->series_total :
								   entry.weights[i] * counter->rows;
	aggregate_add(sum_cache->aggregate, &entry);
	*counter = (struct counter){};
}

static void
flush(struct sum_cache *sum_cache)
{
	for (size_t i = 0; i < sum_cache->used_count; i++)
		flush_slot(sum_cache, sum_cache->used_slots[i]);
	sum_cache->used_count = 0;
	sum_cache->unflushed_rows = 0;
}

static ALWAYS_INLINE uint32_t
tag_of(uint32_t item)
{
	return item / SLOTS + 1;
}

/* Start counting a row's item. */
static void
admit(struct sum_cache *sum_cache, const struct batch *batch, size_t index)
{
	const uint32_t item = batch->items[index];
	const uint32_t slot = item % SLOTS;
	const uint64_t variant_and_item = (uint64_t)batch->variant << 32 | item;
	struct spelling *const spelling = &sum_cache->spellings[slot];

	if (sum_cache->counters[slot].tag != 0)
		flush_slot(sum_cache, slot);
	else
		sum_cache->used_slots[sum_cache->used_count++] = slot;
	sum_cache->counters[slot].tag = tag_of(item);
	if (spelling->variant_and_item != variant_and_item || spelling->entry.item_key == 0)
		*spelling = (struct spelling){ variant_and_item,
			aggregate_entry_of(sum_cache->aggregate, batch, index) };
	if (sum_cache->time_series < SERIES_LIMIT)
		spelling->entry.first = batch->series[sum_cache->time_series].numbers[index];
}

static ALWAYS_INLINE void
count_items(struct sum_cache *sum_cache, const struct batch *batch, bool has_weights)
{
	const uint64_t *const weights = has_weights ?
		batch->series[sum_cache->weight_series].numbers :
		nullptr;
	const uint32_t *const items = batch->items;

	for (size_t i = 0, count = batch->count; i < count; i++) {
		struct counter *const counter = &sum_cache->counters[items[i] % SLOTS];

		if (unlikely(counter->tag != tag_of(items[i])))
			admit(sum_cache, batch, i);
		counter->rows++;
		if (has_weights)
			counter->series_total += weights[i];
	}
}

void
sum_cache_add_batch(struct sum_cache *sum_cache, const struct batch *batch)
{
	if (!sum_cache->has_begun || batch->scope != sum_cache->scope ||
		batch->phase != sum_cache->phase) {
		flush(sum_cache);
		find_series(sum_cache, batch);
		aggregate_switch_to(sum_cache->aggregate, batch);
		sum_cache->has_begun = true;
		sum_cache->scope = batch->scope;
		sum_cache->phase = batch->phase;
	}
	if (batch->items == nullptr) {
		for (size_t i = 0; i < batch->count; i++) {
			const struct aggregate_entry entry = aggregate_entry_of(
				sum_cache->aggregate, batch, i);

			aggregate_add(sum_cache->aggregate, &entry);
		}
		return;
	}
	if (batch->variant != sum_cache->variant || sum_cache->unflushed_rows > FLUSH_ROWS)
		flush(sum_cache);
	sum_cache->variant = batch->variant;
	sum_cache->unflushed_rows += batch->count;

	/* Two copies of the loop, so that neither tests for the weights. */
	if (sum_cache->weight_series < SERIES_LIMIT)
		count_items(sum_cache, batch, true);
	else
		count_items(sum_cache, batch, false);
}

void
sum_cache_close(struct sum_cache *sum_cache)
{
	if (sum_cache == nullptr)
		return;
	flush(sum_cache);
	aggregate_close(sum_cache->aggregate);
	pages_free(sum_cache, sizeof(*sum_cache));
}
