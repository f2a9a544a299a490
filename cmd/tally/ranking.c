/*
 * A radix sort. An entry is compared as a series of 64-bit words: two for its score, then its key
 * seven bytes at a time. Items carry the word that now matters, so the table is visited only when
 * a group turns out to agree in it. On 2 M keys qsort takes several times as long.
 */
#include "ranking.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/vec.h"

constexpr size_t SCORE_WORDS = 2;
constexpr int KEY_BYTES_PER_WORD = 7;
constexpr size_t INSERTION_LIMIT = 32;
constexpr int PREFETCH_DISTANCE = 16;

struct [[gnu::packed, gnu::aligned(4)]] item {
	uint64_t word;
	uint32_t id;
};

/* Items that agree in every word before the one at depth. */
struct group {
	size_t start;
	size_t count;
	size_t depth;
	bool is_loaded; /* the items carry that word */
};

struct sorter {
	const struct table *table;
	ranking_score *score;
	size_t limit; /* the order after this many does not matter */
	struct item *items;
	struct item *spare;
	VEC(struct group) groups; /* still to be sorted */
};

static uint64_t
word_at(const struct sorter *sorter, uint32_t id, size_t depth)
{
	if (depth < SCORE_WORDS) {
		const int128 score = sorter->score(table_value(sorter->table, id));

		/* Inverted, but for the sign, so that the largest comes first. */
		return depth == 0 ? (uint64_t)(score >> 64) ^ INT64_MAX : ~(uint64_t)score;
	}

	/* The low byte counts the others, so a key comes before those that continue it. */
	const struct text key = table_key(sorter->table, id);
	const size_t offset = (size_t)min_u64(
		(depth - SCORE_WORDS) * KEY_BYTES_PER_WORD, key.length);
	const uint64_t count = min_u64(key.length - offset, KEY_BYTES_PER_WORD);

	return (load_be64(key.bytes + offset) & ~(UINT64_MAX >> 8 * count)) | count;
}

static void
push(struct sorter *sorter, struct group group)
{
	if (group.count < 2 || group.start >= sorter->limit)
		return;
	vec_push(&sorter->groups, group);
}

static void
load_words(const struct sorter *sorter, struct group group)
{
	struct item *const items = sorter->items + group.start;

	for (size_t i = 0; i < group.count; i++) {
		if (i + PREFETCH_DISTANCE < group.count)
			table_prefetch(sorter->table, items[i + PREFETCH_DISTANCE].id);
		items[i].word = word_at(sorter, items[i].id, group.depth);
	}
}

static void
sort_by_insertion(struct sorter *sorter, struct group group)
{
	struct item *const items = sorter->items + group.start;

	for (size_t i = 1; i < group.count; i++) {
		const struct item item = items[i];
		size_t hole = i;

		for (; hole > 0 && items[hole - 1].word > item.word; hole--)
			items[hole] = items[hole - 1];
		items[hole] = item;
	}
	for (size_t first = 0, end = 1; first < group.count; first = end++) {
		while (end < group.count && items[end].word == items[first].word)
			end++;
		push(sorter,
			(struct group){ group.start + first, end - first, group.depth + 1, false });
	}
}

/* Split a group by the highest eight bits in which its words differ. */
static void
sort_by_radix(struct sorter *sorter, struct group group)
{
	struct item *const items = sorter->items + group.start;
	uint64_t differing = 0;
	uint32_t places[256] = {};

	for (size_t i = 1; i < group.count; i++)
		differing |= items[i].word ^ items[0].word;
	if (differing == 0) {
		push(sorter, (struct group){ group.start, group.count, group.depth + 1, false });
		return;
	}

	const int shift = 56 - __builtin_clzg(differing | 0x80);

	for (size_t i = 0; i < group.count; i++)
		places[(uint8_t)(items[i].word >> shift)]++;
	for (uint32_t digit = 0, start = 0; digit < countof(places); digit++) {
		const uint32_t count = places[digit];

		push(sorter, (struct group){ group.start + start, count, group.depth, true });
		places[digit] = start;
		start += count;
	}
	for (size_t i = 0; i < group.count; i++)
		sorter->spare[places[(uint8_t)(items[i].word >> shift)]++] = items[i];
	memcpy(items, sorter->spare, group.count * sizeof(*items));
}

static void
sort(struct sorter *sorter, size_t count, size_t depth)
{
	push(sorter, (struct group){ 0, count, depth, false });
	while (sorter->groups.count > 0) {
		const struct group group = sorter->groups.at[--sorter->groups.count];

		if (!group.is_loaded)
			load_words(sorter, group);
		if (group.count <= INSERTION_LIMIT)
			sort_by_insertion(sorter, group);
		else
			sort_by_radix(sorter, group);
	}
}

struct ranking
ranking_make(const struct table *table, ranking_score *score, size_t limit, bool by_key)
{
	const size_t size = (2 * table->count + 1) * sizeof(struct item);
	const size_t count = (size_t)min_u64(table->count, limit);
	const struct ranking ranking = { allocate(count, sizeof(uint32_t)), count };
	struct sorter sorter = { .table = table,
		.score = score,
		.limit = count,
		.items = pages_resize(nullptr, 0, size) };
	uint32_t id = 0;

	sorter.spare = sorter.items + table->count;
	for (size_t i = 0; i < table->count; i++)
		sorter.items[i].id = id = table_next(table, id);
	if (!by_key || count < table->count)
		sort(&sorter, table->count, 0);
	if (by_key)
		sort(&sorter, count, SCORE_WORDS);
	for (size_t i = 0; i < count; i++)
		ranking.ids[i] = sorter.items[i].id;
	pages_free(sorter.items, size);
	free(sorter.groups.at);
	return ranking;
}
