#include "base/sum.h"

#include "base/number.h"
#include "tsv/digits.h"

double
sum_approximate(struct sum sum)
{
	const struct sum magnitude = sum_magnitude(sum);
	const double value = (double)magnitude.high * 0x1p64 + (double)magnitude.low;

	return sum_is_negative(sum) ? -value : value;
}

bool
sum_parse(struct text text, struct sum *sum)
{
	uint64_t magnitude;

	text = text_trim(text);

	const bool is_negative = text_starts(text, "-");

	if (!parse_decimal(text_after(text, is_negative || text_starts(text, "+")), &magnitude))
		return false;
	*sum = sum_of(magnitude, is_negative);
	return true;
}

void
sum_print(struct buffer *buffer, struct sum sum)
{
	if (!sum_fits(sum)) {
		buffer_add_byte(buffer, '?');
		return;
	}
	if (sum_is_negative(sum))
		buffer_add_byte(buffer, '-');
	buffer_commit(
		buffer, put_decimal(buffer_reserve(buffer, DIGITS_LIMIT), sum_magnitude(sum).low));
}
