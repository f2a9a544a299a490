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
	struct ledger_entry entry;
};

struct summer {
	const struct layout *layout;
	struct ledger *ledger;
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

struct summer *
summer_open(const struct row_format *format)
{
	struct summer *const summer = pages_resize(nullptr, 0, sizeof(*summer));

	summer->layout = format->layout;
	summer->ledger = ledger_open(format);
	return summer;
}

void
summer_keep_scopes_apart(struct summer *summer, scope_test *is_over, const void *argument)
{
	ledger_keep_scopes_apart(summer->ledger, is_over, argument);
}

static void
find_series(struct summer *summer, const struct batch *batch)
{
	const struct layout *const layout = summer->layout;

	summer->time_series = batch_series_index(batch, COL_TIME);
	summer->weight_series = SERIES_LIMIT;
	summer->series_weight = WEIGHTS_LIMIT;
	for (size_t i = 0, weight = 0; i < layout->count;
		weight += column_is_weight(layout->columns[i++])) {
		if (column_is_weight(layout->columns[i]) &&
			batch_series_index(batch, layout->columns[i]) < SERIES_LIMIT) {
			summer->weight_series = batch_series_index(batch, layout->columns[i]);
			summer->series_weight = weight;
		}
	}
}

static void
flush_slot(struct summer *summer, size_t slot)
{
	struct counter *const counter = &summer->counters[slot];
	struct ledger_entry entry = summer->spellings[slot].entry;

	for (size_t i = 0; i < WEIGHTS_LIMIT; i++)
		entry.weights[i] = i == summer->series_weight ? counter->series_total :
								entry.weights[i] * counter->rows;
	ledger_add(summer->ledger, &entry);
	*counter = (struct counter){};
}

static void
flush(struct summer *summer)
{
	for (size_t i = 0; i < summer->used_count; i++)
		flush_slot(summer, summer->used_slots[i]);
	summer->used_count = 0;
	summer->unflushed_rows = 0;
}

static ALWAYS_INLINE uint32_t
tag_of(uint32_t item)
{
	return item / SLOTS + 1;
}

/* Start counting a row's item. */
static void
admit(struct summer *summer, const struct batch *batch, size_t index)
{
	const uint32_t item = batch->items[index];
	const uint32_t slot = item % SLOTS;
	const uint64_t variant_and_item = (uint64_t)batch->variant << 32 | item;
	struct spelling *const spelling = &summer->spellings[slot];

	if (summer->counters[slot].tag != 0)
		flush_slot(summer, slot);
	else
		summer->used_slots[summer->used_count++] = slot;
	summer->counters[slot].tag = tag_of(item);
	if (spelling->variant_and_item != variant_and_item || spelling->entry.item_key == 0)
		*spelling = (struct spelling){ variant_and_item,
			ledger_spell(summer->ledger, batch, index) };
	if (summer->time_series < SERIES_LIMIT)
		spelling->entry.first = batch->series[summer->time_series].numbers[index];
}

static ALWAYS_INLINE void
count_items(struct summer *summer, const struct batch *batch, bool has_weights)
{
	const uint64_t *const weights = has_weights ? batch->series[summer->weight_series].numbers :
						      nullptr;
	const uint32_t *const items = batch->items;

	for (size_t i = 0, count = batch->count; i < count; i++) {
		struct counter *const counter = &summer->counters[items[i] % SLOTS];

		if (unlikely(counter->tag != tag_of(items[i])))
			admit(summer, batch, i);
		counter->rows++;
		if (has_weights)
			counter->series_total += weights[i];
	}
}

void
summer_add_batch(struct summer *summer, const struct batch *batch)
{
	if (!summer->has_begun || batch->scope != summer->scope || batch->phase != summer->phase) {
		flush(summer);
		find_series(summer, batch);
		ledger_turn_to(summer->ledger, batch);
		summer->has_begun = true;
		summer->scope = batch->scope;
		summer->phase = batch->phase;
	}
	if (batch->items == nullptr) {
		for (size_t i = 0; i < batch->count; i++) {
			const struct ledger_entry entry = ledger_spell(summer->ledger, batch, i);

			ledger_add(summer->ledger, &entry);
		}
		return;
	}
	if (batch->variant != summer->variant || summer->unflushed_rows > FLUSH_ROWS)
		flush(summer);
	summer->variant = batch->variant;
	summer->unflushed_rows += batch->count;

	/* Two copies of the loop, so that neither tests for the weights. */
	if (summer->weight_series < SERIES_LIMIT)
		count_items(summer, batch, true);
	else
		count_items(summer, batch, false);
}

void
summer_close(struct summer *summer)
{
	if (summer == nullptr)
		return;
	flush(summer);
	ledger_close(summer->ledger);
	pages_free(summer, sizeof(*summer));
}
