#include "base/decimal.h"

#include "base/digits.h"
#include "base/number.h"

/* Past this, any digit but 0 is too large, or is rounded away. */
constexpr uint64_t EXPONENT_LIMIT = 1 << 30;

const uint64_t powers_of_ten[20] = { 1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000,
	100'000'000, 1'000'000'000, 10'000'000'000, 100'000'000'000, 1'000'000'000'000,
	10'000'000'000'000, 100'000'000'000'000, 1'000'000'000'000'000, 10'000'000'000'000'000,
	100'000'000'000'000'000, 1'000'000'000'000'000'000, 10'000'000'000'000'000'000U };

/* Returns whether the sign is a minus. */
static bool
take_sign(struct text *text)
{
	const bool is_negative = text_starts(*text, "-");

	*text = text_after(*text, is_negative || text_starts(*text, "+"));
	return is_negative;
}

bool
parse_integer(struct text text, int128 *number)
{
	uint64_t magnitude;

	text = text_trim(text);

	const bool is_negative = take_sign(&text);

	if (!parse_decimal(text, &magnitude))
		return false;
	*number = is_negative ? -(int128)magnitude : (int128)magnitude;
	return true;
}

static struct text
take_digits(struct text *text)
{
	struct text digits = { text->bytes, 0 };

	while (digits.length < text->length && hex_digit_value(text->bytes[digits.length]) < 10)
		digits.length++;
	*text = text_after(*text, digits.length);
	return digits;
}

static bool
parse_exponent(struct text text, int64_t *exponent)
{
	uint64_t magnitude;

	*exponent = 0;
	if (text.length == 0)
		return true;
	if ((text.bytes[0] | 0x20) != 'e')
		return false;
	text = text_after(text, 1);

	const int64_t sign = take_sign(&text) ? -1 : 1;

	if (!parse_decimal(text, &magnitude))
		return false;
	*exponent = sign * (int64_t)min_u64(magnitude, EXPONENT_LIMIT);
	return true;
}

/* A number being read. The fraction is in units of 10^-DECIMAL_PLACES_LIMIT. */
struct parts {
	uint64_t whole, fraction;
};

/* Add digits, of which the first stands for a power of ten. Returns false past 64 bits. */
static bool
add_digits(struct parts *parts, struct text digits, int64_t power)
{
	constexpr int64_t LEAST = -(int64_t)DECIMAL_PLACES_LIMIT;

	for (size_t i = 0; i < digits.length; i++, power--) {
		uint64_t digit = hex_digit_value(digits.bytes[i]);

		if (digit == 0)
			continue;
		if (power >= 0 &&
			(power >= (int64_t)countof(powers_of_ten) ||
				ckd_mul(&digit, digit, powers_of_ten[power]) ||
				ckd_add(&parts->whole, parts->whole, digit)))
			return false;
		if (power < 0 && power >= LEAST)
			parts->fraction += digit * powers_of_ten[power - LEAST];
		if (power == LEAST - 1)
			parts->fraction += digit >= 5;
	}
	return true;
}

bool
decimal_parse(struct text text, struct decimal *decimal)
{
	struct text after_point = {};
	struct parts parts = {};
	int64_t exponent;

	text = text_trim(text);

	const bool is_negative = take_sign(&text);
	const struct text before_point = take_digits(&text);

	if (text_starts(text, ".")) {
		text = text_after(text, 1);
		after_point = take_digits(&text);
	}
	if (before_point.length + after_point.length == 0 || !parse_exponent(text, &exponent) ||
		!add_digits(&parts, before_point, exponent + (int64_t)before_point.length - 1) ||
		!add_digits(&parts, after_point, exponent - 1))
		return false;

	unsigned places = parts.fraction > 0 ? DECIMAL_PLACES_LIMIT : 0;

	for (; places >= 4 && parts.fraction % 10'000 == 0; places -= 4)
		parts.fraction /= 10'000;
	for (; places > 0 && parts.fraction % 10 == 0; places--)
		parts.fraction /= 10;

	const int128 digits = (int128)parts.whole * powers_of_ten[places] + parts.fraction;

	*decimal = (struct decimal){ is_negative ? -digits : digits, places };
	return true;
}

struct decimal
decimal_round(struct decimal decimal, unsigned places)
{
	if (decimal.places > places) {
		const int128 unit = powers_of_ten[decimal.places - places];

		decimal = (struct decimal){
			(decimal.digits + (decimal.digits < 0 ? -unit : unit) / 2) / unit, places
		};
	}
	for (; decimal.places > 0 && decimal.digits % 10 == 0; decimal.places--)
		decimal.digits /= 10;
	return decimal;
}

bool
decimal_fits(struct decimal decimal)
{
	const int128 one = powers_of_ten[decimal.places];

	return decimal.digits >= INT64_MIN * one && decimal.digits < (one << 64);
}

void
decimal_print(struct buffer *buffer, struct decimal decimal)
{
	if (!decimal_fits(decimal)) {
		buffer_add_byte(buffer, '?');
		return;
	}

	const int128 magnitude = int128_abs(decimal.digits);
	const uint64_t one = powers_of_ten[decimal.places];
	char *to = buffer_reserve(buffer, 2 * (size_t)DIGITS_LIMIT + 1);

	if (decimal.digits < 0)
		*to++ = '-';
	if (decimal.places == 0) {
		buffer_commit(buffer, put_decimal(to, (uint64_t)magnitude));
		return;
	}

	/* The added 1 keeps the fraction's leading zeros, and then makes way for the point. */
	char *const point = put_decimal(to, (uint64_t)(magnitude / one));

	buffer_commit(buffer, put_decimal(point, one + (uint64_t)(magnitude % one)));
	*point = '.';
}

int128
proportion(int128 number, int128 to, int128 from)
{
	return (int128)(((int256)number * to + (number < 0 ? -from : from) / 2) / from);
}

unsigned
proportion_places(int128 to, int128 from, unsigned limit)
{
	unsigned places = 0;

	while (places < limit && (int256)to * powers_of_ten[places] % from != 0 &&
		(int256)to * powers_of_ten[places] < (int256)from * 100)
		places++;
	return places;
}
