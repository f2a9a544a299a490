#include "profile/profile.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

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

bool
profile_parse_weight(struct text text, struct decimal *weight)
{
	unsigned places = PROFILE_PLACES_LIMIT;
	uint64_t whole;

	if (likely(parse_decimal(text, &whole))) {
		*weight = (struct decimal){ whole, 0 };
		return true;
	}
	if (!decimal_parse(text, weight) || weight->digits < 0)
		return false;
	whole = (uint64_t)(weight->digits / powers_of_ten[weight->places]);
	while (places > 0 && whole >= powers_of_ten[18 - places])
		places--;
	*weight = decimal_round(*weight, places);
	return decimal_fits(*weight);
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
profile_add(struct profile *profile, uint32_t call, size_t side, struct decimal amount)
{
	uint64_t weight;

	if (amount.places > profile->places &&
		!add_places(profile, amount.places - profile->places))
		return false;
	if (ckd_mul(&weight, (uint64_t)amount.digits,
		    powers_of_ten[profile->places - amount.places]) ||
		ckd_add(&profile->whole, profile->whole, weight))
		return false;
	call_tree_weights(&profile->tree, call)[side] += weight;
	return true;
}

void
profile_print_weight(const struct profile *profile, uint64_t weight, struct buffer *buffer)
{
	decimal_print(buffer, (struct decimal){ weight, profile->places });
}
