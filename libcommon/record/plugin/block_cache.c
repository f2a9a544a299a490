/*
 * An entry is two words, each with 36 bits of a hash above the number. Threads write them without a
 * lock: one that is torn matches nothing.
 */
#include "record/plugin/block_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "record/plugin/channel.h"

constexpr int PROBES = 8;
/* Numbers below this get no entry, which spares a short run the page faults. */
constexpr int FIRST_NUMBER = 8192;

struct block_cache_key
block_cache_key(const void *translation, size_t size)
{
	const XXH128_hash_t hash = XXH3_128bits(translation, size);

	return (struct block_cache_key){ { hash.low64, hash.high64 } };
}

static _Atomic uint64_t *
block_cache_at(struct block_cache_key key, size_t probe)
{
	return shared->memos[(key.halves[0] + probe) % REC_MEMOS];
}

static uint64_t
word_of(uint64_t half, uint32_t number)
{
	return half - half % REC_TRANSLATIONS_LIMIT + number;
}

uint32_t
block_cache_find(struct block_cache_key key)
{
	if (shared->translations < FIRST_NUMBER)
		return 0;
	for (size_t probe = 0; probe < PROBES; probe++) {
		_Atomic uint64_t *const block_cache = block_cache_at(key, probe);
		const uint64_t first = block_cache[0];
		const uint32_t number = (uint32_t)(first % REC_TRANSLATIONS_LIMIT);

		if (first == word_of(key.halves[0], number) &&
			block_cache[1] == word_of(key.halves[1], number))
			return number;
	}
	return 0;
}

void
block_cache_add(struct block_cache_key key, uint32_t number)
{
	size_t probe = 0;

	if (number < FIRST_NUMBER)
		return;
	while (probe < PROBES - 1 && block_cache_at(key, probe)[0] != 0)
		probe++;
	for (size_t i = 0; i < 2; i++)
		block_cache_at(key, probe)[i] = word_of(key.halves[i], number);
}
