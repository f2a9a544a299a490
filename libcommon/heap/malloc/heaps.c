/* The heaps that no arena tells of: mmapped chunks, and the main heap of a core cut before libc. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "heap/malloc/malloc.h"

void
malloc_add_heap(struct malloc_state *state, struct malloc_heap heap)
{
	state->heaps = grow(
		state->heaps, &state->heap_capacity, state->heap_count + 1, sizeof(heap));
	state->heaps[state->heap_count++] = heap;
}

static void
sort_heaps(struct malloc_state *state)
{
	struct malloc_heap *const sorted = sort_copy(
		state->heaps, state->heap_count, sizeof(*sorted));

	free(state->heaps);
	state->heaps = sorted;
	state->heap_capacity = state->heap_count;
}

/* An mmapped chunk holds its distance from its mapping's start. Returns the mapping's size, or 0.
 */
static uint64_t
mapping_size(const struct malloc_state *state, uint64_t start, uint64_t chunk)
{
	const uint64_t head = heap_word_or_zero(state->space, chunk + state->word);
	const uint64_t size = chunk - start + head - IS_MMAPPED;
	uint64_t distance;

	if ((head & CHUNK_FLAGS) != IS_MMAPPED || size % HEAP_PAGE != 0 ||
		start + size <= chunk + 2 * state->word ||
		!heap_saved_word(state->space, chunk, &distance) || distance != chunk - start)
		return 0;
	return size;
}

/* memalign leaves the first header as it was, and writes another before the aligned bytes. */
static bool
find_mmapped(const struct malloc_state *state, uint64_t start, struct malloc_heap *heap)
{
	const uint64_t first = malloc_chunk_from(state, start);
	const uint64_t first_size = mapping_size(state, start, first);
	const uint64_t bytes = first + 2 * state->word;

	*heap = (struct malloc_heap){ start, start + first_size, first, MALLOC_MMAP };
	for (uint64_t alignment = 2 * MALLOC_ALIGNMENT; alignment != 0 && alignment < first_size;
		alignment *= 2) {
		uint64_t lead = -bytes % alignment;

		if (lead < 4 * state->word)
			lead += alignment;

		const uint64_t size = mapping_size(state, start, first + lead);

		if (size != 0) {
			*heap = (struct malloc_heap){ start, start + size, first + lead,
				MALLOC_MMAP };
			break;
		}
	}
	return first_size != 0 && heap_region_at(state->space, heap->end - 1) != NULL;
}

/* Neighbouring mappings merge, so a chunk may start at any page. Returns the bytes found. */
static uint64_t
find_all_mmapped(struct malloc_state *state)
{
	const struct heap_space *const space = state->space;
	const size_t known_count = state->heap_count;
	size_t next_known = 0;
	uint64_t total = 0;
	uint64_t at = 0;

	for (const struct heap_extent *extent; (extent = heap_extent_above(space, at)) != NULL &&
		at <= -(uint64_t)2 * HEAP_PAGE;) {
		struct malloc_heap heap;

		at = max_u64(at, extent->start);

		const struct sym_region *const region = heap_region_at(space, at);

		if (next_known < known_count && state->heaps[next_known].start <= at) {
			at = max_u64(at, state->heaps[next_known++].end);
		} else if (region == NULL || region_is_file(region) ||
			!region_is_writable(region)) {
			at = extent->start + extent->size;
		} else if (find_mmapped(state, at, &heap) &&
			(next_known == known_count || heap.end <= state->heaps[next_known].start)) {
			malloc_add_heap(state, heap);
			total += heap.end - heap.start;
			at = heap.end;
		} else {
			at += HEAP_PAGE - at % HEAP_PAGE;
		}
	}
	return total;
}

static void
find_main_heap(struct malloc_state *state)
{
	for (size_t i = 0; i < state->space->region_count; i++) {
		const struct sym_region *const region = &state->space->regions[i];
		const struct malloc_heap heap = { region->start, region->end,
			malloc_chunk_from(state, region->start), MALLOC_MAIN };

		if (region_is_writable(region) && !region_is_file(region) &&
			malloc_heap_is_sound(state, &heap)) {
			malloc_add_heap(state, heap);
			return;
		}
	}
}

void
malloc_find_other_heaps(struct malloc_state *state)
{
	if (!state->has_main_arena)
		find_main_heap(state);
	sort_heaps(state);

	const uint64_t mmapped_bytes = find_all_mmapped(state);

	sort_heaps(state);
	if (state->mmapped_bytes != NUMBER_UNKNOWN && state->mmapped_bytes != mmapped_bytes &&
		!state->space->is_damaged)
		heap_space_damage(state->space,
			"malloc counts %" PRIu64 " bytes in mmapped chunks, but %" PRIu64
			" were found",
			state->mmapped_bytes, mmapped_bytes);
}
