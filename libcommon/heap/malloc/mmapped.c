/*
 * Large chunks, each in a mapping of its own. No list has them, and neighbouring mappings merge, so
 * every page is tried for a header. Other data can look like one; malloc's total then shows it.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "heap/malloc/malloc.h"

constexpr size_t SUSPECTS_LIMIT = 20;

/* A chunk holds its distance from the start of its mapping. Returns the mapping's size, or 0. */
static uint64_t
mapping_size(const struct malloc_state *state, uint64_t start, uint64_t chunk)
{
	const uint64_t head = heap_word_or_zero(state->space, chunk + state->word);
	const uint64_t size = chunk - start + head - IS_MMAPPED + state->mmapped_tail;
	uint64_t distance;

	if ((head & CHUNK_FLAGS) != IS_MMAPPED || size % HEAP_PAGE != 0 ||
		start + size <= chunk + 4 * state->word ||
		!heap_saved_word(state->space, chunk, &distance) || distance != chunk - start)
		return 0;
	return size;
}

/*
 * A program may protect some pages of a chunk, but no file or hole is in it, nor a reserve at its
 * end.
 */
static bool
is_all_mapped(const struct heap_space *space, const struct malloc_heap *heap)
{
	const struct sym_region *region = nullptr;

	for (uint64_t at = heap->start; at < heap->end; at = region->end)
		if ((region = heap_region_at(space, at)) == nullptr || region_is_file(region))
			return false;
	return region != nullptr && (region_is_writable(region) || region->end == heap->end);
}

/*
 * memalign leaves the first header as it was, and writes another before the first aligned bytes.
 * Before 2.43 it took the next ones if the lead would be less than a least chunk.
 */
static bool
try_page(const struct malloc_state *state, uint64_t start, struct malloc_heap *heap)
{
	const uint64_t first = malloc_chunk_from(state, start);
	const uint64_t first_size = mapping_size(state, start, first);
	const uint64_t bytes = first + 2 * state->word;

	*heap = (struct malloc_heap){ start, start + first_size, first, MALLOC_MMAP, 0 };
	for (uint64_t half = state->alignment; half < first_size / 2; half *= 2) {
		uint64_t lead = -bytes % (2 * half);

		if (lead < 4 * state->word &&
			(lead == 0 || mapping_size(state, start, first + lead) == 0))
			lead += 2 * half;

		const uint64_t size = mapping_size(state, start, first + lead);

		if (size != 0) {
			*heap = (struct malloc_heap){ start, start + size, first + lead,
				MALLOC_MMAP, 0 };
			break;
		}
	}
	return is_all_mapped(state->space, heap);
}

/* Add what looks like a chunk between the heaps, which are in order. Returns its bytes. */
static uint64_t
add_candidates(struct malloc_state *state)
{
	const struct heap_space *const space = state->space;
	const size_t known_count = state->heaps.count;
	const struct heap_extent *extent;
	size_t next_known = 0;
	uint64_t total = 0;

	for (uint64_t at = 0; (extent = heap_extent_above(space, at)) != nullptr;) {
		at = max_u64(at, extent->start);

		const struct sym_region *const region = heap_region_at(space, at);
		struct malloc_heap heap;

		if (next_known < known_count && state->heaps.at[next_known].start <= at) {
			at = max_u64(at, state->heaps.at[next_known++].end);
		} else if (extent->bytes == nullptr || region == nullptr ||
			region_is_file(region) || !region_is_writable(region)) {
			at = extent->start + extent->size;
		} else if (try_page(state, at, &heap) &&
			(next_known == known_count ||
				heap.end <= state->heaps.at[next_known].start)) {
			malloc_add_heap(state, heap);
			total += heap.end - heap.start;
			at = heap.end;
		} else {
			at += min_u64(HEAP_PAGE - at % HEAP_PAGE, UINT64_MAX - at);
		}
	}
	return total;
}

/*
 * At how many of its ends a candidate meets another, or the end of a region. Real ones mostly do.
 */
static unsigned
count_neighbours(const struct malloc_state *state, size_t index)
{
	const struct malloc_heap *const heap = &state->heaps.at[index];
	const bool has_one_below = heap_region_at(state->space, heap->start)->start ==
			heap->start ||
		(index > 0 && heap[-1].end == heap->start);
	const bool has_one_above = heap_region_at(state->space, heap->end - 1)->end == heap->end ||
		(index + 1 < state->heaps.count && heap[1].start == heap->end);

	return (unsigned)has_one_below + (unsigned)has_one_above;
}

/* The one subset of some sizes that adds up to a sum, as bits; 0 if there is none, or several. */
static uint32_t
find_subset(const uint64_t sizes[], size_t count, uint64_t wanted)
{
	uint32_t found = 0;

	for (uint32_t subset = 1; subset >> count == 0; subset++) {
		uint64_t sum = 0;

		for (uint32_t left = subset; left != 0; left &= left - 1)
			sum += sizes[__builtin_ctzg(left)];
		if (sum == wanted && found != 0)
			return 0;
		if (sum == wanted)
			found = subset;
	}
	return found;
}

/* Mark the candidates that explain an excess, if there is just one way among those so lonely. */
static bool
find_false_ones(const struct malloc_state *state, size_t first, uint64_t excess,
	unsigned most_neighbours, bool is_false[])
{
	size_t suspects[SUSPECTS_LIMIT];
	uint64_t sizes[SUSPECTS_LIMIT];
	size_t count = 0;

	for (size_t i = first; i < state->heaps.count; i++) {
		const uint64_t size = state->heaps.at[i].end - state->heaps.at[i].start;

		if (size > excess || count_neighbours(state, i) > most_neighbours)
			continue;
		if (count == SUSPECTS_LIMIT)
			return false;
		suspects[count] = i;
		sizes[count++] = size;
	}

	const uint32_t subset = find_subset(sizes, count, excess);

	for (size_t i = 0; i < count; i++)
		is_false[suspects[i]] = subset >> i & 1;
	return subset != 0;
}

/* If the false candidates cannot be told, all are dropped, and this returns false. */
static bool
drop_excess(struct malloc_state *state, size_t first, uint64_t excess)
{
	bool *const is_false = allocate(state->heaps.count, sizeof(*is_false));
	bool is_explained = false;
	size_t kept = first;

	for (unsigned neighbours = 0; neighbours <= 2 && !is_explained; neighbours++)
		is_explained = find_false_ones(state, first, excess, neighbours, is_false);
	for (size_t i = first; is_explained && i < state->heaps.count; i++)
		if (!is_false[i])
			state->heaps.at[kept++] = state->heaps.at[i];
	state->heaps.count = kept;
	free(is_false);
	return is_explained;
}

void
malloc_find_mmapped(struct malloc_state *state)
{
	const size_t first = state->heaps.count;
	const uint64_t found = add_candidates(state);
	const uint64_t counted = state->mmapped_bytes;

	if (counted == NUMBER_UNKNOWN)
		return;
	if (found > counted ? !drop_excess(state, first, found - counted) :
			      found < counted && !state->space->is_damaged)
		heap_space_damage(state->space,
			"malloc counts %" PRIu64 " bytes in mmapped chunks, but %" PRIu64 " %s",
			counted, found,
			found > counted ? "look like them; all are left out" : "were found");
}
