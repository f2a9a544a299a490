/* Whether memory that could hold roots was left out of the source. */
#include <inttypes.h>

#include "base/sort.h"
#include "heap/malloc/malloc.h"

static bool
is_binary(const struct heap_space *space, const struct sym_region *region)
{
	const struct sym_region *const end = space->regions.at + space->regions.count;

	/* A core holds the first page of each binary, and of no other unchanged file. */
	while (region > space->regions.at && region_is_file(region - 1) &&
		text_equal(region[-1].name, region->name))
		region--;
	return region + 1 < end && region_is_file(region + 1) &&
		text_equal(region[1].name, region->name) &&
		(region->perms[2] == 'x' || region[1].perms[2] == 'x' ||
			heap_count_saved(space, region_range(region)) > 0);
}

/*
 * The kernel saves no mapping that was never written to, which for a binary's data and .bss is the
 * only cause. gcore does not tell whether a file that it left out was writable; the system's own,
 * such as its locales, are not.
 */
static bool
may_hold_roots(const struct heap_space *space, const struct sym_region *region)
{
	if (region->perms[0] == '\0')
		return !text_starts(region->name, "/usr/") && !is_binary(space, region);
	if (!region_is_writable(region))
		return false;
	if (region_is_file(region))
		return !is_binary(space, region);
	return region == space->regions.at || region[-1].end != region->start ||
		!region_is_file(region - 1) || !region_is_writable(region - 1) ||
		!is_binary(space, region - 1);
}

/* Returns the start of such a region, or 0. */
static uint64_t
find_unsaved_region(const struct heap_space *space)
{
	for (size_t i = 0; i < space->regions.count; i++) {
		const struct sym_region *const region = &space->regions.at[i];
		const struct heap_extent *const extent = heap_extent_above(space, region->start);
		const bool is_copied = extent != nullptr && extent->start <= region->start &&
			(extent->bytes != nullptr || extent->is_zeros || region->perms[3] == 'p');

		if (!is_copied && may_hold_roots(space, region))
			return region->start;
	}
	return 0;
}

/* Whether mmap could have returned an address in a gap. It fills the space downwards. */
static bool
may_be_unlisted(const struct malloc_state *state, uint64_t address)
{
	const struct heap_space *const space = state->space;
	const size_t above = sorted_above(
		space->regions.at, space->regions.count, sizeof(*space->regions.at), address);

	if (above == 0 || above == space->regions.count ||
		address <= space->regions.at[above - 1].end || address > space->in_main_stack)
		return false;

	const struct sym_region *const next = &space->regions.at[above];

	return next->start - address < next->start / 64 &&
		next->start > space->in_main_stack / 10 * 9 &&
		!range_holds(region_range(next), space->in_main_stack);
}

static uint64_t
find_pointer_to_gap(const struct malloc_state *state, struct range range)
{
	for (uint64_t at = range.from; at < range.to; at += state->word) {
		uint64_t word;

		if (!heap_saved_word(state->space, at, &word))
			break;
		/* A small number in one half of a stale pointer can leave a round address. */
		if (unlikely(word % HEAP_PAGE == 0 && (uint32_t)word >> 24 != 0) &&
			may_be_unlisted(state, word))
			return word;
	}
	return 0;
}

/* gcore does not even list what is marked MADV_DONTDUMP. All that shows is a pointer to it. */
static uint64_t
find_unlisted_region(const struct malloc_state *state)
{
	const struct heap_objects *const objects = state->objects;
	uint64_t found = 0;

	for (size_t i = 0; found == 0 && i < objects->root_count; i++)
		found = find_pointer_to_gap(state, objects->root_memory[i]);
	for (const struct heap_object *object = objects->items;
		found == 0 && object < objects->items + objects->count; object++)
		found = find_pointer_to_gap(
			state, (struct range){ object->address, object->address + object->size });
	return found;
}

uint64_t
malloc_find_unsaved_roots(const struct malloc_state *state)
{
	const uint64_t listed = find_unsaved_region(state->space);

	return listed == 0 && state->space->is_gcore ? find_unlisted_region(state) : listed;
}
