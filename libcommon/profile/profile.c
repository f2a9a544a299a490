#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "tsv/digits.h"

constexpr size_t NUMBER_LENGTH_LIMIT = 63;

static const uint64_t powers_of_ten[PROFILE_PLACES_LIMIT + 1] = { 1, 10, 100, 1000, 10000, 100000,
	1000000, 10000000, 100000000, 1000000000 };

static uint32_t
add_frame(struct profile *profile, struct text name)
{
	profile->names = grow(profile->names, &profile->frame_capacity, profile->frame_count + 1,
		sizeof(*profile->names));
	profile->names[profile->frame_count] = name;
	return (uint32_t)profile->frame_count++;
}

void
profile_init(struct profile *profile, size_t sides)
{
	*profile = (struct profile){};
	call_tree_init(&profile->tree, sides);
	table_init(&profile->frames_by_name, sizeof(uint32_t));
	add_frame(profile, (struct text){});
}

void
profile_free(struct profile *profile)
{
	call_tree_free(&profile->tree);
	table_free(&profile->frames_by_name);
	arena_free(&profile->arena);
	free(profile->names);
}

uint32_t
profile_frame(struct profile *profile, struct text name)
{
	const uint32_t entry = table_intern(&profile->frames_by_name, name);
	uint32_t *const frame = table_value(&profile->frames_by_name, entry);

	if (*frame == FRAME_UNKNOWN)
		*frame = add_frame(profile, arena_copy(&profile->arena, name));
	return *frame;
}

struct text
profile_name(const struct profile *profile, uint32_t frame)
{
	if (profile->names[frame].length == 0)
		return text_of(frame == FRAME_UNKNOWN ? "?" : "-");
	return profile->names[frame];
}

static bool
parse_real(struct text text, long double *real)
{
	char string[NUMBER_LENGTH_LIMIT + 1] = {};
	char *end;

	if (text.length == 0 || text.length > NUMBER_LENGTH_LIMIT)
		return false;
	memcpy(string, text.bytes, text.length);
	*real = strtold(string, &end);
	/* strtold also takes hex, inf and nan. */
	return end == string + text.length && strspn(string, "0123456789.eE+-") == text.length;
}

bool
amount_parse(struct text text, struct amount *amount)
{
	long double real;

	amount->places = 0;
	if (likely(parse_decimal(text, &amount->digits)))
		return true;
	if (!parse_real(text, &real) || real < 0 || real >= 0x1p64L)
		return false;
	amount->places = PROFILE_PLACES_LIMIT;
	while (amount->places > 0 && real * powers_of_ten[amount->places] >= 1e18L)
		amount->places--;
	amount->digits = (uint64_t)(real * powers_of_ten[amount->places] + 0.5L);
	for (; amount->places > 0 && amount->digits % 10 == 0; amount->places--)
		amount->digits /= 10;
	return true;
}

static bool
add_places(struct profile *profile, unsigned more)
{
	const struct call_tree *const tree = &profile->tree;

	if (ckd_mul(&profile->whole, profile->whole, powers_of_ten[more]))
		return false;
	for (size_t i = 0; i < tree->self_capacity * tree->sides; i++)
		tree->self[i] *= powers_of_ten[more];
	profile->places += more;
	return true;
}

bool
profile_add(struct profile *profile, uint32_t call, size_t side, struct amount amount)
{
	uint64_t weight;

	if (amount.places > profile->places &&
		!add_places(profile, amount.places - profile->places))
		return false;
	if (ckd_mul(&weight, amount.digits, powers_of_ten[profile->places - amount.places]) ||
		ckd_add(&profile->whole, profile->whole, weight))
		return false;
	call_tree_weights(&profile->tree, call)[side] += weight;
	return true;
}

void
profile_print_weight(const struct profile *profile, uint64_t weight, struct buffer *buffer)
{
	const uint64_t one = powers_of_ten[profile->places];

	buffer_commit(buffer, put_decimal(buffer_reserve(buffer, DIGITS_LIMIT), weight / one));
	if (profile->places > 0)
		buffer_printf(buffer, ".%0*" PRIu64, (int)profile->places, weight % one);
}
