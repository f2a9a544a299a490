#include "group_keys.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/memory.h"
#include "group_fields.h"

constexpr int NOT_CONVERTED = GROUP_BY_ROWS;

void
key_maker_init(struct key_maker *maker, const struct group_by *group_by)
{
	const struct key_field *const keys = group_by->keys;

	*maker = (struct key_maker){
		.group_by = group_by,
		.first.number = 1,
		.last.number = -1,
		.numbers = allocate(group_by->key_count, sizeof(*maker->numbers)),
		.parse_decimals = choose_decimal_parser(),
		.parse_addresses = choose_address_parser(),
	};
	if (group_by->key_count == 0) {
		maker->is_in_place = group_by->weight_count == 1 &&
			group_by->weights[0].number == 0;
		return;
	}
	maker->first = keys[0].choice;
	maker->last = keys[group_by->key_count - 1].choice;
	maker->is_in_place = true;
	for (size_t i = 0; i < group_by->key_count; i++)
		if (keys[i].multiple > 0 ||
			keys[i].choice.number != keys[0].choice.number + (int64_t)i)
			maker->is_in_place = false;
}

void
key_maker_free(struct key_maker *maker)
{
	buffer_free(&maker->built);
	free(maker->numbers);
}

static uint64_t
round_down(uint64_t number, uint64_t multiple)
{
	return (multiple & (multiple - 1)) == 0 ? number & -multiple : number - number % multiple;
}

static int128
round_signed_down(int128 number, uint64_t multiple)
{
	const int128 rest = number % multiple;

	return number - (rest < 0 ? rest + multiple : rest);
}

/* An address keeps its width, so that it still sorts and joins with its like. */
static ALWAYS_INLINE void
add_rounded_number(struct buffer *key, struct text field, uint64_t number, uint64_t multiple)
{
	char *to = buffer_reserve(key, DIGITS_LIMIT + 1);

	number = round_down(number, multiple);
	if (has_hex_prefix(field))
		to = put_address(to, number, field.length > strlen("0x") + 8 ? 16 : 8);
	else
		to = put_decimal(to, number);
	*to = '\t';
	buffer_commit(key, to + 1);
}

/* Add a rounded field in any form. Returns false if it is no number. */
static bool
add_rounded(struct buffer *key, struct text field, uint64_t multiple)
{
	uint64_t address;
	int128 number;

	field = text_trim(field);
	if (has_hex_prefix(field) && parse_address(field, &address)) {
		add_rounded_number(key, field, address, multiple);
		return true;
	}
	if (parse_integer(field, &number))
		decimal_print(key, (struct decimal){ round_signed_down(number, multiple), 0 });
	else if (text_is(field, "-") || text_is(field, "?"))
		buffer_add(key, field);
	else
		return false;
	buffer_add_byte(key, '\t');
	return true;
}

static ALWAYS_INLINE void
add_field(struct buffer *key, struct text field)
{
	char *const end = copy_short(
		buffer_reserve(key, field.length + 1), field.bytes, field.length, SLACK);

	*end = '\t';
	buffer_commit(key, end + 1);
}

/*
 * Add a row's key, and a tab, to the built ones. Returns NULL, or the field that is at fault.
 * The row has the given place in the converted batch, or NOT_CONVERTED.
 */
static ALWAYS_INLINE const struct key_field *
build(struct key_maker *maker, const struct row *row, size_t place)
{
	const struct group_by *const group_by = maker->group_by;
	struct buffer *const built = &maker->built;
	const size_t start = built->length;

	for (size_t i = 0; group_by->key_count == 0 && i < row->field_count; i++)
		if (!group_by_is_weight(group_by, i, row->field_count))
			add_field(built, row_field(row, i));
	for (size_t i = 0; i < group_by->key_count; i++) {
		const struct key_field *const key = &group_by->keys[i];
		const size_t index = field_index(&key->choice, row->field_count);

		if (unlikely(index >= row->field_count))
			return key;

		const struct text field = row_field(row, index);

		if (key->multiple == 0)
			add_field(built, field);
		else if (place != NOT_CONVERTED && maker->numbers[i][place] != NUMBER_UNKNOWN)
			add_rounded_number(built, field, maker->numbers[i][place], key->multiple);
		else if (!add_rounded(built, field, key->multiple))
			return key;
	}
	if (built->length == start)
		buffer_add(built, text_of("-\t"));
	return nullptr;
}

/* The fields to be rounded are taken to be of one kind, that of the first row. */
static void
convert(struct key_maker *maker, const struct row rows[], size_t count)
{
	for (size_t i = 0; count > 0 && i < maker->group_by->key_count; i++) {
		const struct field_choice *const choice = &maker->group_by->keys[i].choice;
		uint64_t *const numbers = maker->numbers[i];

		if (maker->group_by->keys[i].multiple == 0)
			continue;
		if (maker->parse_addresses(rows, 1, choice, numbers))
			(void)maker->parse_addresses(rows, count, choice, numbers);
		else
			(void)maker->parse_decimals(rows, count, choice, numbers);
	}
}

static bool
build_all(struct key_maker *maker, const struct row rows[], size_t count, struct text keys[])
{
	convert(maker, rows, count);
	maker->built.length = 0;
	for (size_t i = 0; i < count; i++) {
		const size_t start = maker->built.length;

		if (build(maker, &rows[i], i) != nullptr)
			return false;
		keys[i].length = maker->built.length - start - 1;
	}

	/* Only now has the buffer stopped moving. */
	for (size_t i = 0, start = 0; i < count; start += keys[i++].length + 1)
		keys[i].bytes = maker->built.bytes + start;
	return true;
}

bool
key_maker_make(struct key_maker *maker, const struct row rows[], size_t count, struct text keys[])
{
	const struct field_choice first_choice = maker->first;
	const struct field_choice last_choice = maker->last;

	if (!maker->is_in_place)
		return build_all(maker, rows, count, keys);
	for (size_t i = 0; i < count; i++) {
		const size_t first = field_index(&first_choice, rows[i].field_count);
		const size_t last = field_index(&last_choice, rows[i].field_count);

		if (unlikely(first > last || last >= rows[i].field_count))
			return false;
		keys[i] = row_fields(&rows[i], first, last);
	}
	return true;
}

bool
key_maker_check(struct key_maker *maker, const struct row *row, struct reader *reader)
{
	maker->built.length = 0;

	const struct key_field *const faulty = build(maker, row, NOT_CONVERTED);

	if (faulty != nullptr)
		reader_complain(reader, row, field_index(&faulty->choice, row->field_count),
			"a whole number or an address with 0x");
	return faulty == nullptr;
}
