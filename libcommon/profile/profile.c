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
	free(profile->libraries);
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

void
profile_set_library(struct profile *profile, uint32_t frame, struct text path)
{
	const struct text name = path_base(path);

	if (text_is(name, "-") || text_is(name, "?"))
		return;
	profile->libraries = grow_zeroed(
		profile->libraries, &profile->library_capacity, frame + 1, sizeof(name));
	if (profile->libraries[frame].bytes == nullptr)
		profile->libraries[frame] = arena_copy(&profile->arena, name);
	else if (!text_equal(profile->libraries[frame], name))
		profile->libraries[frame].length = 0;
}

struct text
profile_library(const struct profile *profile, uint32_t frame)
{
	return frame < profile->library_capacity ? profile->libraries[frame] : text_of("");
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

bool
profile_equalize(struct profile *profile)
{
	struct call_tree *const tree = &profile->tree;
	const uint64_t before = tree->total[0];
	const uint64_t after = tree->total[1];

	if (before == 0 || after == 0 || after > INT64_MAX)
		return false;

	unsigned more = proportion_places(after, before, PROFILE_PLACES_LIMIT - profile->places);

	while (more > 0 && after > INT64_MAX / powers_of_ten[more])
		more--;

	const uint64_t goal = after * powers_of_ten[more];
	uint64_t sum = 0;
	uint64_t scaled_sum = 0;

	/* Rounding the running sum makes the totals equal. */
	for (uint64_t *self = tree->self; self < tree->self + 2 * tree->stacks.count; self += 2) {
		if (self[0] > 0) {
			sum += self[0];
			self[0] = (uint64_t)proportion(sum, goal, before) - scaled_sum;
			scaled_sum += self[0];
		}
		self[1] *= powers_of_ten[more];
	}
	profile->places += more;
	profile->whole = 2 * goal;
	call_tree_finish(tree);
	return true;
}

void
profile_print_weight(const struct profile *profile, uint64_t weight, struct buffer *buffer)
{
	decimal_print(buffer, (struct decimal){ weight, profile->places });
}
