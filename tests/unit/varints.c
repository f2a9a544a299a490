/* The emulator's varints and the archives' LEB128, against encoders that go bit by bit. */
#include "check.h"
#include "qtrace/emulator/encoder.h"
#include "qtrace/qtz/column.h"

constexpr int ROOM = 32;
constexpr int TRIALS = 30000;

/* As qtrace(5) has it: a one for each byte that follows, a zero, and the value. */
static void
spell(uint8_t bytes[ROOM], uint64_t value, size_t length)
{
	const size_t ones = length == 9 ? 6 : length - 1;
	const size_t value_bits = length == 9 ? 64 : 7 * length;

	memset(bytes, 0, length);
	for (size_t bit = 0; bit < 8 * length; bit++) {
		const size_t place = 8 * length - 1 - bit;

		if (bit < ones || (place < value_bits && (value >> place & 1)))
			bytes[bit / 8] |= (uint8_t)(0x80 >> bit % 8);
	}
}

static void
check_unsigned(uint64_t number)
{
	uint8_t wanted[ROOM];
	char stored[ROOM];
	size_t shortest = 1;

	while (shortest <= 6 && number >> 7 * shortest != 0)
		shortest++;
	memset(wanted, (uint8_t)random_word(), sizeof(wanted));
	/* The longer forms are read too. */
	for (size_t form = shortest; form <= 7; form++) {
		const size_t length = form == 7 ? 9 : form;
		const uint8_t *at = wanted;

		spell(wanted, number, length);
		CHECK(qt_varint(&at) == number && at == wanted + length);
		if (form == shortest)
			CHECK(qt_store_varint(stored, number) == stored + length &&
				memcmp(stored, wanted, length) == 0);
	}
}

static void
check_signed(int32_t step)
{
	const uint32_t from = (uint32_t)random_word();
	uint8_t wanted[ROOM] = {};
	const uint8_t *at = wanted;
	char stored[ROOM];
	size_t length = 1;

	while (step < -(INT64_C(1) << (7 * length - 1)) || step >= INT64_C(1) << (7 * length - 1))
		length++;
	spell(wanted, (uint32_t)step, length);
	CHECK(qt_signed_varint(&at) == step && at == wanted + length);
	CHECK(qt_store_step(stored, from, from + (uint32_t)step) == stored + length &&
		memcmp(stored, wanted, length) == 0);
}

static void
check_column(uint64_t number)
{
	uint8_t wanted[ROOM] = {};
	char stored[ROOM];
	size_t length = 1;

	for (size_t bit = 0; bit < 64; bit++) {
		wanted[bit / 7] |= (uint8_t)((number >> bit & 1) << bit % 7);
		length = number >> bit & 1 ? bit / 7 + 1 : length;
	}
	for (size_t i = 0; i + 1 < length; i++)
		wanted[i] |= 0x80;
	CHECK(qtz_store(stored, number) == stored + length && memcmp(stored, wanted, length) == 0);

	struct qtz_column whole = { wanted, wanted + length, false };
	struct qtz_column cut = { wanted, wanted + random_below(length), false };

	CHECK(qtz_take(&whole) == number && qtz_left(&whole) == 0 && !whole.has_failed);
	CHECK(qtz_take(&cut) == 0 && cut.has_failed);
	CHECK(qtz_zigzag(number) == ((int64_t)number < 0 ? 2 * -number - 1 : 2 * number));
	CHECK(qtz_unzigzag(qtz_zigzag(number)) == number);
}

static void
check_both_signs(uint64_t number)
{
	for (int sign = 0; sign < 2; sign++, number = -number) {
		check_unsigned(number);
		check_signed((int32_t)number);
		check_column(number);
	}
}

int
main(void)
{
	for (int bit = 0; bit < 64; bit++)
		for (uint64_t near = 0; near < 3; near++)
			check_both_signs((UINT64_C(1) << bit) + near - 1);
	for (int i = 0; i < TRIALS; i++) {
		const uint64_t shift = random_below(64);

		check_both_signs(random_word() >> shift);
	}
	return 0;
}
