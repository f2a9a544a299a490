#include "qtrace/emulator/slots.h"

#include <string.h>

#include "base/compiler.h"
#include "base/cpu.h"

static size_t
collect_portable(
	uint32_t *slots, size_t width, uint64_t first_time, uint64_t *times, uint32_t *blocks)
{
	size_t count = 0;

	for (size_t i = 0; i < width; i++) {
		times[count] = first_time + i;
		blocks[count] = slots[i];
		count += slots[i] != 0;
	}
	memset(slots, 0, width * sizeof(*slots));
	return count;
}

#ifdef __x86_64__

/* A bit for each of 32 slots that is 0. */
static TARGET_AVX2 ALWAYS_INLINE uint64_t
empty_slots_avx2(const uint32_t *slots)
{
	__m256i empty[4];

	for (size_t i = 0; i < 4; i++)
		empty[i] = _mm256_cmpeq_epi32(
			_mm256_loadu_si256((const __m256i *)slots + i), _mm256_setzero_si256());

	/* Packing works within each half of a vector, which the permutation undoes. */
	const __m256i bytes = _mm256_packs_epi16(
		_mm256_packs_epi32(empty[0], empty[1]), _mm256_packs_epi32(empty[2], empty[3]));

	return (uint32_t)_mm256_movemask_epi8(
		_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

static TARGET_AVX2 size_t
collect_avx2(uint32_t *slots, size_t width, uint64_t first_time, uint64_t *times, uint32_t *blocks)
{
	size_t count = 0;

	for (size_t group = 0; group < width; group += QT_SLOT_GROUP) {
		uint64_t used = ~(empty_slots_avx2(slots + group) |
			empty_slots_avx2(slots + group + 32) << 32);
		const size_t end = count + (size_t)__builtin_popcountg(used);

		/* Going four at a time, past the last one, leaves fewer branches to mispredict. */
		for (; count < end; count += 4) {
#pragma GCC unroll 4
			for (size_t i = count; i < count + 4; i++) {
				const size_t slot = group + _tzcnt_u64(used);

				times[i] = first_time + slot;
				blocks[i] = slots[slot];
				used &= used - 1;
			}
		}
		count = end;
	}
	memset(slots, 0, width * sizeof(*slots));
	return count;
}

static TARGET_AVX512 ALWAYS_INLINE void
store_eight(uint64_t *times, uint32_t *blocks, __m512i base, __m256i offsets, __m256i found_blocks)
{
	_mm512_storeu_si512(times, _mm512_add_epi64(base, _mm512_cvtepu32_epi64(offsets)));
	_mm256_storeu_si256((__m256i *)blocks, found_blocks);
}

static TARGET_AVX512 size_t
collect_avx512(
	uint32_t *slots, size_t width, uint64_t first_time, uint64_t *times, uint32_t *blocks)
{
	const __m512i lanes = _mm512_setr_epi32(
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
	__m512i base = _mm512_set1_epi64((int64_t)first_time);
	size_t count = 0;

	for (size_t i = 0; i < width; i += 16) {
		const __m512i group = _mm512_loadu_si512(slots + i);
		const __mmask16 used = _mm512_test_epi32_mask(group, group);
		const __m512i offsets = _mm512_maskz_compress_epi32(used, lanes);
		const __m512i found_blocks = _mm512_maskz_compress_epi32(used, group);
		const size_t found = (size_t)__builtin_popcountg(used);

		_mm512_storeu_si512(slots + i, _mm512_setzero_si512());
		store_eight(times + count, blocks + count, base, _mm512_castsi512_si256(offsets),
			_mm512_castsi512_si256(found_blocks));
		if (unlikely(found > 8))
			store_eight(times + count + 8, blocks + count + 8, base,
				_mm512_extracti64x4_epi64(offsets, 1),
				_mm512_extracti64x4_epi64(found_blocks, 1));
		base = _mm512_add_epi64(base, _mm512_set1_epi64(16));
		count += found;
	}
	return count;
}

#endif

qt_slot_collector *
qt_choose_slot_collector(void)
{
#ifdef __x86_64__
	if (cpu_level() == CPU_AVX512)
		return collect_avx512;
	if (cpu_level() == CPU_AVX2)
		return collect_avx2;
#endif
	return collect_portable;
}
