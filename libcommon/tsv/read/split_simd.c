#include "tsv/read/split_simd.h"

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/cpu.h"

/* A bit for each of 64 bytes that equals the given one. */
typedef uint64_t byte_matcher(const char *bytes, char wanted);

/* Store base plus the position of each set bit, and perhaps some spare elements after them. */
typedef void bit_lister(uint32_t *list, uint32_t base, uint64_t bits);

/* The bits of a word that a mask selects, moved together. */
typedef uint64_t bit_extractor(uint64_t bits, uint64_t mask);

/* Each processor gets its own copy of this, with its own three steps inlined. */
static ALWAYS_INLINE size_t
find(const char *text, size_t length, uint32_t *field_ends, uint32_t *row_ends, byte_matcher *match,
	bit_lister *list, bit_extractor *extract)
{
	uint32_t fields = 0;
	uint32_t rows = 0;

	for (size_t at = 0; at < length; at += 64) {
		const uint64_t inside = length - at >= 64 ? UINT64_MAX :
							    (UINT64_C(1) << (length - at)) - 1;
		const uint64_t newlines = match(text + at, '\n') & inside;
		const uint64_t separators = (match(text + at, '\t') & inside) | newlines;

		list(field_ends + fields, (uint32_t)at, separators);
		list(row_ends + rows, fields, extract(newlines, separators));
		fields += (uint32_t)__builtin_popcountg(separators);
		rows += (uint32_t)__builtin_popcountg(newlines);
	}
	return rows;
}

static ALWAYS_INLINE uint64_t
match_portable(const char *bytes, char wanted)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < 64; i += 8) {
		const uint64_t differences = load_le64(bytes + i) ^ EACH_BYTE((uint8_t)wanted);
		const uint64_t nonzero = ((differences & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) |
			differences;

		/* The product gathers the top bits of the eight bytes in its own top byte. */
		bits |= ((~nonzero & EACH_BYTE(0x80)) * 0x0002040810204081) >> 56 << i;
	}
	return bits;
}

static ALWAYS_INLINE void
list_portable(uint32_t *list, uint32_t base, uint64_t bits)
{
	for (; bits != 0; bits &= bits - 1)
		*list++ = base + (uint32_t)__builtin_ctzg(bits);
}

static ALWAYS_INLINE uint64_t
extract_portable(uint64_t bits, uint64_t mask)
{
	uint64_t extracted = 0;

	for (; bits != 0; bits &= bits - 1)
		extracted |= UINT64_C(1) << __builtin_popcountg(mask & ((bits & -bits) - 1));
	return extracted;
}

static size_t
find_portable(const char *text, size_t length, uint32_t *field_ends, uint32_t *row_ends)
{
	return find(text, length, field_ends, row_ends, match_portable, list_portable,
		extract_portable);
}

#ifdef __x86_64__

static TARGET_AVX2 ALWAYS_INLINE uint64_t
match_avx2(const char *bytes, char wanted)
{
	const __m256i all = _mm256_set1_epi8(wanted);
	const __m256i *const halves = (const __m256i *)bytes;
	const uint32_t low = (uint32_t)_mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), all));
	const uint32_t high = (uint32_t)_mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), all));

	return (uint64_t)high << 32 | low;
}

/* Going four at a time, past the last one, leaves fewer branches to mispredict. */
static TARGET_AVX2 ALWAYS_INLINE void
list_avx2(uint32_t *list, uint32_t base, uint64_t bits)
{
	do {
#pragma GCC unroll 4
		for (int i = 0; i < 4; i++, bits &= bits - 1)
			*list++ = base + (uint32_t)_tzcnt_u64(bits);
	} while (bits != 0);
}

static TARGET_AVX2 size_t
find_avx2(const char *text, size_t length, uint32_t *field_ends, uint32_t *row_ends)
{
	/* Not pext, which takes hundreds of cycles on AMD's processors before 2020. */
	return find(text, length, field_ends, row_ends, match_avx2, list_avx2, extract_portable);
}

static TARGET_AVX512 ALWAYS_INLINE uint64_t
match_avx512(const char *bytes, char wanted)
{
	return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(wanted));
}

static TARGET_AVX512 ALWAYS_INLINE void
list_avx512(uint32_t *list, uint32_t base, uint64_t bits)
{
	const __m512i zero_to_63 = _mm512_setr_epi64(0x0706050403020100, 0x0f0e0d0c0b0a0908,
		0x1716151413121110, 0x1f1e1d1c1b1a1918, 0x2726252423222120, 0x2f2e2d2c2b2a2928,
		0x3736353433323130, 0x3f3e3d3c3b3a3938);
	__m512i positions = _mm512_maskz_compress_epi8(bits, zero_to_63);
	int left = __builtin_popcountg(bits);

	do {
		const __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(positions));

		_mm512_storeu_si512(list, _mm512_add_epi32(sixteen, _mm512_set1_epi32((int)base)));
		positions = _mm512_alignr_epi32(positions, positions, 4);
		list += 16;
	} while (unlikely((left -= 16) > 0));
}

static TARGET_AVX512 ALWAYS_INLINE uint64_t
extract_avx512(uint64_t bits, uint64_t mask)
{
	return _pext_u64(bits, mask);
}

static TARGET_AVX512 size_t
find_avx512(const char *text, size_t length, uint32_t *field_ends, uint32_t *row_ends)
{
	return find(text, length, field_ends, row_ends, match_avx512, list_avx512, extract_avx512);
}

#endif

separator_finder *
choose_separator_finder(void)
{
#ifdef __x86_64__
	if (cpu_level() == CPU_AVX512)
		return find_avx512;
	if (cpu_level() == CPU_AVX2)
		return find_avx2;
#endif
	return find_portable;
}
