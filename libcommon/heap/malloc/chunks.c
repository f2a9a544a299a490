/* Follow the chunks of a heap by their sizes. */
#include <inttypes.h>

#include "heap/malloc/malloc.h"

enum ending { AT_END, AT_MISSING_BYTES, AT_FENCE, AT_BAD_HEADER, AT_NEW_TOP, AT_BAD_TOP };

/*
 * The top chunk reaches the end of its heap. An arena's older heaps end with a header of size 0
 * instead, which the chunk before it comes this near to.
 */
constexpr size_t END_MARK_SIZE = 16;
constexpr int LOOK_AHEAD = 1024;

static ALWAYS_INLINE bool
is_last(const struct malloc_heap *heap, uint64_t chunk, uint64_t size)
{
	return size > 0 && size <= heap->end - chunk && heap->end - chunk - size <= END_MARK_SIZE;
}

static ALWAYS_INLINE bool
is_sound(const struct malloc_state *state, const struct malloc_heap *heap, uint64_t chunk,
	uint64_t head)
{
	const uint64_t size = chunk_size(head);

	return !(head & IS_MMAPPED) &&
		(((size & (state->alignment - 1)) == 0 && size >= 4 * state->word &&
			 size <= heap->end - chunk) ||
			is_last(heap, chunk, size));
}

/*
 * A growing process is often stopped in the page fault that a new top chunk's header causes. Where
 * someone else moved the break, malloc ends its run with chunks that are only a header.
 */
static enum ending
explain(const struct malloc_state *state, const struct malloc_heap *heap, uint64_t chunk,
	uint64_t head)
{
	if (chunk == heap->top)
		return head == 0 ? AT_NEW_TOP : AT_BAD_TOP;
	if (heap->kind == MALLOC_MAIN && (head & ~(uint64_t)PREVIOUS_IN_USE) == 2 * state->word)
		return AT_FENCE;
	return AT_BAD_HEADER;
}

static ALWAYS_INLINE void
add_chunk(const struct malloc_state *state, const struct malloc_heap *heap, uint64_t chunk,
	uint64_t size)
{
	heap_objects_add(state->objects,
		(struct heap_object){ chunk + 2 * state->word, size - state->word,
			.kind = (uint16_t)heap->kind });
}

/*
 * A chunk is added, if is_adding, once the next one has shown that it is in use. *chunk
 * ends up at the last one that looked sound.
 */
static enum ending
follow(const struct malloc_state *state, const struct malloc_heap *heap, bool is_adding,
	uint64_t *chunk)
{
	struct heap_space *const space = state->space;
	const uint64_t word = state->word;
	uint64_t head;

	*chunk = heap->first_chunk;
	if (!heap_saved_word(space, *chunk + word, &head))
		return AT_MISSING_BYTES;
	if (*chunk >= heap->end || !(head & PREVIOUS_IN_USE) ||
		!is_sound(state, heap, *chunk, head))
		return AT_BAD_HEADER;
	while (!is_last(heap, *chunk, chunk_size(head))) {
		const uint64_t size = chunk_size(head);
		const uint64_t next = *chunk + size;

		heap_prefetch(space, next + LOOK_AHEAD);
		if (!heap_saved_word(space, next + word, &head))
			return AT_MISSING_BYTES;
		if (unlikely(!is_sound(state, heap, next, head)))
			return explain(state, heap, next, head);
		if (!(head & PREVIOUS_IN_USE) && heap_word_or_zero(space, next) != size)
			return AT_BAD_HEADER;
		if ((head & PREVIOUS_IN_USE) && is_adding)
			add_chunk(state, heap, *chunk, size);
		*chunk = next;
	}
	return AT_END;
}

void
malloc_recover_main_heap(struct malloc_state *state)
{
	constexpr size_t CONVINCING_SIZE = 512;

	for (size_t i = 0; i < state->space->regions.count; i++) {
		const struct sym_region *const region = &state->space->regions.at[i];
		const struct malloc_heap heap = { region->start, region->end,
			malloc_chunk_from(state, region->start), MALLOC_MAIN, 0 };
		uint64_t chunk;

		if (!region_is_writable(region) || region_is_file(region))
			continue;

		const enum ending ending = follow(state, &heap, false, &chunk);

		if (ending == AT_END ||
			(ending == AT_MISSING_BYTES &&
				chunk - heap.first_chunk > CONVINCING_SIZE)) {
			malloc_add_heap(state, heap);
			return;
		}
	}
}

bool
malloc_walk(struct malloc_state *state, const struct malloc_heap *heap)
{
	uint64_t chunk = heap->first_chunk;

	if (heap->kind == MALLOC_MMAP) {
		const uint64_t address = chunk + 2 * state->word;

		heap_objects_add(state->objects,
			(struct heap_object){ address,
				heap->end - address - state->mmapped_tail / 2,
				.kind = MALLOC_MMAP });
		return true;
	}

	const enum ending ending = follow(state, heap, true, &chunk);

	/* A free chunk would have merged with the top one, so the one before that is in use. */
	if (ending == AT_NEW_TOP || ending == AT_BAD_TOP) {
		add_chunk(state, heap, chunk, heap->top - chunk);
		if (ending == AT_BAD_TOP)
			heap_space_damage(state->space,
				"the allocation at %#" PRIx64 " has overflowed into the top chunk",
				chunk + 2 * state->word);
		return true;
	}
	state->has_lost_lists |= ending != AT_END;
	if (ending == AT_FENCE)
		return heap_space_refuse(state->space,
			"its main heap is in pieces, because the program calls sbrk itself; that layout is not supported");
	if (ending == AT_BAD_HEADER || (ending == AT_MISSING_BYTES && !state->space->is_damaged))
		heap_space_damage(state->space,
			"the chunk header next to %#" PRIx64
			" is %s; the heap is left out from there to %#" PRIx64,
			chunk + 2 * state->word,
			ending == AT_BAD_HEADER ? "overwritten, or malloc was writing it" :
						  "not saved",
			heap->end);
	return true;
}
