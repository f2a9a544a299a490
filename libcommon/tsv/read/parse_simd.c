#include "tsv/read/parse_simd.h"

#include "base/cpu.h"
#include "base/number.h"

constexpr int DIGITS_AT_ONCE = 16;

/* From 1 to DIGITS_AT_ONCE digits, followed by SLACK, to a number or NUMBER_UNKNOWN. */
typedef uint64_t digit_converter(struct text digits);

static ALWAYS_INLINE bool
convert(const struct row rows[], size_t count, struct field_choice choice, uint64_t numbers[],
	bool is_hex, digit_converter *convert_digits)
{
	bool all_plain = true;

	for (size_t i = 0; i < count; i++) {
		const size_t index = field_index(&choice, rows[i].field_count);
		uint64_t number = NUMBER_UNKNOWN;

		if (likely(index < rows[i].field_count)) {
			const struct text field = row_field(&rows[i], index);
			const struct text digits = text_after(field, is_hex ? 2 : 0);

			if (likely(digits.length - 1 < DIGITS_AT_ONCE &&
				    (!is_hex || memcmp(field.bytes, "0x", 2) == 0)))
				number = convert_digits(digits);
		}
		numbers[i] = number;
		all_plain &= number != NUMBER_UNKNOWN;
	}
	return all_plain;
}

static ALWAYS_INLINE uint64_t
decimal_digits_portable(struct text digits)
{
	uint64_t number;

	return parse_decimal(digits, &number) ? number : NUMBER_UNKNOWN;
}

static ALWAYS_INLINE uint64_t
hex_digits_portable(struct text digits)
{
	uint64_t number;

	return parse_hex(digits, &number) ? number : NUMBER_UNKNOWN;
}

static bool
decimals_portable(const struct row rows[], size_t count, const struct field_choice *choice,
	uint64_t numbers[])
{
	return convert(rows, count, *choice, numbers, false, decimal_digits_portable);
}

static bool
addresses_portable(const struct row rows[], size_t count, const struct field_choice *choice,
	uint64_t numbers[])
{
	return convert(rows, count, *choice, numbers, true, hex_digits_portable);
}

#ifdef __x86_64__

/* Move the first bytes to the end of the vector, with zeros before them. */
static TARGET_AVX2 ALWAYS_INLINE __m128i
align_right(__m128i bytes, size_t count)
{
	static const int8_t shuffles[2 * DIGITS_AT_ONCE] = { -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
		-1, -1, -1, -1, -1, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };

	return _mm_shuffle_epi8(bytes, _mm_loadu_si128((const __m128i *)(shuffles + count)));
}

static TARGET_AVX2 ALWAYS_INLINE bool
any_above(__m128i values, char limit)
{
	const __m128i excess = _mm_subs_epu8(values, _mm_set1_epi8(limit));

	return !_mm_testz_si128(excess, excess);
}

static TARGET_AVX2 ALWAYS_INLINE uint64_t
decimal_digits_avx2(struct text digits)
{
	const __m128i text = _mm_loadu_si128((const __m128i *)digits.bytes);
	const __m128i ones = align_right(_mm_sub_epi8(text, _mm_set1_epi8('0')), digits.length);

	if (unlikely(any_above(ones, 9)))
		return NUMBER_UNKNOWN;

	const __m128i twos = _mm_maddubs_epi16(ones, _mm_set1_epi16(1 << 8 | 10));
	const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
	const __m128i eights = _mm_madd_epi16(
		_mm_packus_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
	const uint64_t halves = (uint64_t)_mm_cvtsi128_si64(eights);

	return (halves & UINT32_MAX) * 100000000 + (halves >> 32);
}

static TARGET_AVX2 ALWAYS_INLINE uint64_t
hex_digits_avx2(struct text digits)
{
	const __m128i text = _mm_loadu_si128((const __m128i *)digits.bytes);

	/* Each of the two readings leaves the bytes that it does not accept above 15. */
	const __m128i from_zero = _mm_sub_epi8(text, _mm_set1_epi8('0'));
	const __m128i as_digit = _mm_or_si128(
		from_zero, _mm_cmpgt_epi8(from_zero, _mm_set1_epi8(9)));
	const __m128i from_a = _mm_sub_epi8(
		_mm_or_si128(text, _mm_set1_epi8(0x20)), _mm_set1_epi8('a'));
	const __m128i as_letter = _mm_adds_epu8(from_a, _mm_set1_epi8(10));
	const __m128i ones = align_right(_mm_min_epu8(as_digit, as_letter), digits.length);

	if (unlikely(any_above(ones, 15)))
		return NUMBER_UNKNOWN;

	const __m128i twos = _mm_maddubs_epi16(ones, _mm_set1_epi16(1 << 8 | 16));

	return __builtin_bswap64((uint64_t)_mm_cvtsi128_si64(_mm_packus_epi16(twos, twos)));
}

static TARGET_AVX2 bool
decimals_avx2(const struct row rows[], size_t count, const struct field_choice *choice,
	uint64_t numbers[])
{
	return convert(rows, count, *choice, numbers, false, decimal_digits_avx2);
}

static TARGET_AVX2 bool
addresses_avx2(const struct row rows[], size_t count, const struct field_choice *choice,
	uint64_t numbers[])
{
	return convert(rows, count, *choice, numbers, true, hex_digits_avx2);
}

#endif

field_parser *
choose_decimal_parser(void)
{
#ifdef __x86_64__
	if (cpu_level() >= CPU_AVX2)
		return decimals_avx2;
#endif
	return decimals_portable;
}

field_parser *
choose_address_parser(void)
{
#ifdef __x86_64__
	if (cpu_level() >= CPU_AVX2)
		return addresses_avx2;
#endif
	return addresses_portable;
}
