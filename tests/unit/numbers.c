#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/number.h"
#include "check.h"
#include "tsv/read/parse_simd.h"

constexpr int ROOM = 32 + SLACK;
constexpr int TRIALS = 200000;

static void
check_printing(uint64_t number)
{
	char ours[ROOM];
	char theirs[ROOM];

	*put_decimal(ours, number) = '\0';
	(void)snprintf(theirs, ROOM, "%" PRIu64, number);
	CHECK(strcmp(ours, theirs) == 0);
	*put_address(ours, number, 8) = '\0';
	(void)snprintf(theirs, ROOM, "0x%0*" PRIx64, number > UINT32_MAX ? 16 : 8, number);
	CHECK(strcmp(ours, theirs) == 0);
}

/* Random digits, with now and then any other byte among them. */
static void
check_converting(field_parser *convert, const char *prefix, const char *digits, int base)
{
	const size_t count = (size_t)random_below(19);
	char text[ROOM] = {};
	char *const start = stpcpy(text, prefix);
	uint64_t number;

	for (size_t i = 0; i < count; i++)
		start[i] = (char)(random_below(30) > 0 ?
				(uint8_t)digits[random_below(strlen(digits))] :
				random_below(256));

	const bool is_plain = count > 0 && count <= 16 && strspn(start, digits) == count;
	const uint64_t wanted = is_plain ? strtoull(start, nullptr, base) : NUMBER_UNKNOWN;
	const uint32_t end = (uint32_t)(strlen(prefix) + count);

	start[count] = '7';
	CHECK(convert(&(struct row){ .text = text, .ends = &end, .field_count = 1 }, 1,
		      &(struct field_choice){ .number = 1 }, &number) == is_plain);
	CHECK(number == wanted);
}

int
main(void)
{
	for (uint64_t power = 1, i = 0; i < DIGITS_LIMIT; i++, power *= 10) {
		check_printing(power - 1);
		check_printing(power);
	}
	check_printing(UINT64_MAX);
	for (int i = 0; i < TRIALS; i++) {
		const uint64_t shift = random_below(64);

		check_printing(random_word() >> shift);
		check_converting(choose_decimal_parser(), "", "0123456789", 10);
		check_converting(choose_address_parser(), "0x", "0123456789abcdefABCDEF", 16);
	}
	return 0;
}
