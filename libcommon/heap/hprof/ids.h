/*
 * The ids of a dump's objects, which are their addresses, as a bit for every 8 bytes. Counting the
 * bits numbers the objects in order of address, so nothing is sorted or searched.
 */
#pragma once

#include "base/table.h"
#include "base/vec.h"

constexpr unsigned ID_ALIGNMENT = 8;
constexpr unsigned ID_WORD_SPAN = 32 * ID_ALIGNMENT;
constexpr unsigned ID_PAGE_WORDS = 128;
constexpr unsigned ID_PAGE_SPAN = ID_PAGE_WORDS * ID_WORD_SPAN;
constexpr size_t ID_ANSWERS = 16 << 10;

struct id_word {
	uint32_t bits;
	uint32_t rank; /* how many ids come before these */
};

struct id_page {
	uint64_t start;
	const struct id_page *next;
	struct id_word words[ID_PAGE_WORDS];
};

struct id_set {
	struct table numbers; /* of the pages, from 1, by their starts */
	VEC(struct id_page) pages;
};

/* Recent answers of a table from ids to numbers, for one thread. All zeros is an empty one. */
struct id_cache {
	struct id_answer {
		uint64_t id;
		uint32_t number;
	} answers[ID_ANSWERS];
};

/* 0 if the table lacks the id. */
uint32_t id_number(const struct table *, uint64_t id);

static ALWAYS_INLINE uint32_t
id_cached_number(const struct table *table, struct id_cache *cache, uint64_t id)
{
	struct id_answer *const answer =
		&cache->answers[(id / ID_PAGE_SPAN ^ id / ID_ALIGNMENT) % ID_ANSWERS];

	if (unlikely(answer->id != id || answer->number == 0))
		*answer = (struct id_answer){ id, id_number(table, id) };
	return answer->number;
}

void id_set_init(struct id_set *);
void id_set_free(struct id_set *);

/* The page for an id, added if need be. It moves when the next is added. */
struct id_page *id_set_page(struct id_set *, uint64_t id);

/* Returns false if the two have an id in common. */
bool id_set_merge(struct id_set *, const struct id_set *other);

/* After the last id has been added, and before what follows. Returns how many there are. */
uint64_t id_set_finish(struct id_set *);

/* From one of the ids to the next higher one, or UINT64_MAX. */
uint64_t id_set_gap(const struct id_set *, uint64_t id);

/* Without the instruction, which not every x86-64 has, the builtin is a call. */
static ALWAYS_INLINE uint32_t
count_bits(uint32_t bits)
{
	bits -= bits >> 1 & 0x55555555;
	bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
	return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static ALWAYS_INLINE uint32_t
id_bit(uint64_t id)
{
	return UINT32_C(1) << (id % ID_WORD_SPAN / ID_ALIGNMENT);
}

/* The first step of a search: NULL if the set has nothing near the id. */
static ALWAYS_INLINE const struct id_word *
id_set_word(const struct id_set *set, struct id_cache *cache, uint64_t id)
{
	const uint32_t number = id_cached_number(&set->numbers, cache, id - id % ID_PAGE_SPAN);

	return number != 0 ? &set->pages.at[number - 1].words[id % ID_PAGE_SPAN / ID_WORD_SPAN] :
			     nullptr;
}

/* The second step: how many ids are lower, or UINT32_MAX if this is none. */
static ALWAYS_INLINE uint32_t
id_rank(const struct id_word *word, uint64_t id)
{
	if (word == nullptr || id % ID_ALIGNMENT != 0 || (word->bits & id_bit(id)) == 0)
		return UINT32_MAX;
	return word->rank + count_bits(word->bits & (id_bit(id) - 1));
}
