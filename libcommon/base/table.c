#include "base/table.h"

#include "base/bytes.h"
#include "base/memory.h"

constexpr int FIRST_SLOTS = 512;
constexpr size_t FIRST_WORDS = 8192;
constexpr int FIRST_ID = 1;
/* With more slots than this, most lookups miss the processor's nearer caches. */
constexpr int CACHED_SLOTS = 1 << 16;
/* Below this, a table is kept an eighth full: collisions cost more than the memory. */
constexpr int SPARSE_SLOTS = 1 << 16;

static size_t
words_for(size_t bytes)
{
	return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static size_t
slots_size(const struct table *table)
{
	return (table->slot_mask + 1) * sizeof(struct table_slot);
}

void
table_init(struct table *table, size_t value_size)
{
	*table = (struct table){
		.slot_mask = FIRST_SLOTS - 1,
		.words = pages_resize(nullptr, 0, FIRST_WORDS * sizeof(uint64_t)),
		.words_used = FIRST_ID,
		.words_capacity = FIRST_WORDS,
		.value_words = words_for(value_size),
	};
	table->slots = pages_resize(nullptr, 0, slots_size(table));
}

void
table_free(struct table *table)
{
	pages_free(table->slots, slots_size(table));
	pages_free(table->words, table->words_capacity * sizeof(uint64_t));
	*table = (struct table){};
}

static void
place(struct table *table, struct table_slot slot)
{
	size_t i = slot.hash & table->slot_mask;

	while (table->slots[i].id != 0)
		i = (i + 1) & table->slot_mask;
	table->slots[i] = slot;
}

static void
double_slots(struct table *table)
{
	const struct table old = *table;

	table->slot_mask = 2 * old.slot_mask + 1;
	table->slots = pages_resize(nullptr, 0, slots_size(table));
	for (size_t i = 0; i <= old.slot_mask; i++)
		if (old.slots[i].id != 0)
			place(table, old.slots[i]);
	pages_free(old.slots, slots_size(&old));
}

static void
reserve_words(struct table *table, size_t needed)
{
	size_t capacity = table->words_capacity;

	if (needed <= capacity)
		return;
	if (needed > UINT32_MAX || needed > SIZE_MAX / 2 / sizeof(uint64_t))
		out_of_memory();
	while (capacity < needed)
		capacity *= 2;
	table->words = pages_resize(table->words, table->words_capacity * sizeof(uint64_t),
		capacity * sizeof(uint64_t));
	table->words_capacity = capacity;
}

static size_t
entry_words(const struct table *table, size_t key_length)
{
	return 1 + table->value_words + words_for(key_length);
}

static uint32_t
add(struct table *table, struct text key, uint32_t hash)
{
	const uint32_t id = (uint32_t)table->words_used;
	const size_t slots = table->slot_mask + 1;

	table->words_used += entry_words(table, key.length);
	reserve_words(table, table->words_used + words_for(SLACK));
	table->words[id] = key.length;
	if (key.length > 0)
		memcpy(&table->words[id + 1 + table->value_words], key.bytes, key.length);

	if (++table->count > (slots < SPARSE_SLOTS ? slots / 8 : slots / 2))
		double_slots(table);
	place(table, (struct table_slot){ hash, id });
	return id;
}

static ALWAYS_INLINE uint32_t
find_or_add(struct table *table, struct text key, uint32_t hash)
{
	const uint32_t id = table_find(table, key, hash);

	return likely(id != 0) ? id : add(table, key, hash);
}

uint32_t
table_intern(struct table *table, struct text key)
{
	return find_or_add(table, key, table_hash(key));
}

static ALWAYS_INLINE void
prefetch_entry(const struct table *table, uint32_t hash)
{
	size_t i = hash & table->slot_mask;

	while (table->slots[i].hash != hash && table->slots[i].id != 0)
		i = (i + 1) & table->slot_mask;
	table_prefetch(table, table->slots[i].id);
}

void
table_intern_many(struct table *table, const struct text keys[], size_t count, uint32_t ids[])
{
	uint32_t *const hashes = ids;

	for (size_t i = 0; i < count; i++) {
		hashes[i] = table_hash(keys[i]);
		__builtin_prefetch(&table->slots[hashes[i] & table->slot_mask]);
	}
	if (table->slot_mask >= CACHED_SLOTS)
		for (size_t i = 0; i < count; i++)
			prefetch_entry(table, hashes[i]);
	for (size_t i = 0; i < count; i++)
		ids[i] = find_or_add(table, keys[i], hashes[i]);
}

uint32_t
table_next(const struct table *table, uint32_t id)
{
	const size_t next = id == 0 ? FIRST_ID : id + entry_words(table, (size_t)table->words[id]);

	return next < table->words_used ? (uint32_t)next : 0;
}
