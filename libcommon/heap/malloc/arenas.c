/*
 * An arena ends in these words, in every version: its fastbins; top; the last remainder; 127 bins
 * of two words; 16 bytes of bitmap; the next arena; the next free one; since 2.23 a count of
 * threads; the bytes that it has from the system; and the most that it ever had.
 */
#include <elf.h>
#include <inttypes.h>

#include "base/memory.h"
#include "heap/malloc/malloc.h"

constexpr int BINS = 127;
constexpr size_t BITMAP_SIZE = 16;
constexpr size_t ARENAS_LIMIT = 1 << 16;
constexpr size_t HEAP_HEADER_LIMIT = 64;

static const struct layout {
	unsigned machine; /* or 0 for any other with that size of word */
	unsigned word_size;
	unsigned alignment;
	unsigned top_offset;
	unsigned fastbin_count;
	unsigned mmapped_tail;
} layouts[] = {
	{ 0, 8, 16, 88, 10, 0 },
	{ 0, 8, 16, 96, 10, 0 }, /* from 2.27 */
	{ 0, 8, 16, 8, 0, 16 },  /* from 2.43 */
	{ EM_386, 4, 8, 48, 10, 0 },
	{ EM_386, 4, 16, 52, 11, 0 }, /* 2.26 */
	{ EM_386, 4, 16, 56, 11, 0 }, /* from 2.27 */
	{ EM_386, 4, 16, 8, 0, 8 },   /* from 2.43 */
	{ EM_ARM, 4, 8, 48, 10, 0 },
	{ EM_ARM, 4, 8, 52, 10, 0 }, /* from 2.27 */
};

static bool
is_for_target(const struct malloc_state *state, const struct layout *layout)
{
	return layout->word_size == state->word &&
		(layout->machine == 0 || layout->machine == state->space->machine);
}

/* The addresses of an arena's words. */
struct fields {
	uint64_t top, last_bin, next, system_bytes, end;
};

/* Where the count of threads would be, an older arena has its bytes, which are far more. */
static struct fields
fields_from(const struct malloc_state *state, uint64_t top)
{
	constexpr uint64_t MOST_THREADS = 1 << 16;
	const uint64_t word = state->word;
	const uint64_t last_bin = top + 2 * word * BINS;
	const uint64_t next = last_bin + 2 * word + BITMAP_SIZE;
	const bool counts_threads = heap_word_or_zero(state->space, next + 2 * word) < MOST_THREADS;
	const uint64_t system_bytes = next + (counts_threads ? 3 : 2) * word;

	return (struct fields){ top, last_bin, next, system_bytes, system_bytes + 2 * word };
}

/* Both links of an empty bin point to where a chunk with those links would start. */
static ALWAYS_INLINE bool
is_empty_bin(const struct malloc_state *state, uint64_t bin)
{
	return heap_word_or_zero(state->space, bin) == bin - 2 * state->word &&
		heap_word_or_zero(state->space, bin + state->word) == bin - 2 * state->word;
}

/* No size belongs to the last bin, so it is always empty. */
static bool
is_last_bin(const struct malloc_state *state, uint64_t bin)
{
	if (!is_empty_bin(state, bin) || is_empty_bin(state, bin + 2 * state->word))
		return false;
	for (uint64_t i = 1; i < BINS; i++) {
		const uint64_t link = heap_word_or_zero(state->space, bin - 2 * state->word * i);

		if (link == 0 || link % state->word != 0)
			return false;
	}
	return true;
}

static void
add_arena(struct malloc_state *state, uint64_t address, const struct layout *layout)
{
	const struct fields fields = fields_from(state, address + layout->top_offset);

	state->alignment = layout->alignment;
	state->mmapped_tail = layout->mmapped_tail;
	vec_push(&state->arenas,
		(struct malloc_arena){ { address, fields.end },
			fields.top - layout->fastbin_count * state->word, layout->fastbin_count });
}

/* A thread's heap is aligned to the most that it can hold. */
static uint64_t
thread_heap_alignment(const struct malloc_state *state)
{
	return state->word == 8 ? 64 << 20 : 1 << 20;
}

/* The layout of an arena that follows the header of its first heap, or NULL if there is none. */
static const struct layout *
thread_arena_layout(const struct malloc_state *state, uint64_t arena)
{
	const uint64_t header_size = arena % thread_heap_alignment(state);

	if (header_size == 0 || header_size > HEAP_HEADER_LIMIT ||
		heap_word_or_zero(state->space, arena - header_size) != arena)
		return nullptr;
	for (const struct layout *layout = layouts; layout < layouts + countof(layouts); layout++)
		if (is_for_target(state, layout) &&
			is_last_bin(state, fields_from(state, arena + layout->top_offset).last_bin))
			return layout;
	return nullptr;
}

/* Such a heap starts with its arena, the heap before it and its size. */
static void
try_thread_heap(struct malloc_state *state, uint64_t start)
{
	const uint64_t arena = heap_word_or_zero(state->space, start);
	const uint64_t size = heap_word_or_zero(state->space, start + 2 * state->word);
	const struct layout *const layout = thread_arena_layout(state, arena);
	uint64_t header_end = start + arena % thread_heap_alignment(state);

	if (layout == nullptr || size == 0 || size % HEAP_PAGE != 0 ||
		size > thread_heap_alignment(state))
		return;
	if (header_end == arena) {
		add_arena(state, arena, layout);
		header_end = state->arenas.at[state->arenas.count - 1].memory.to;
	}
	malloc_add_heap(state,
		(struct malloc_heap){ start, start + size, malloc_chunk_from(state, header_end),
			MALLOC_THREAD,
			heap_word_or_zero(state->space, arena + layout->top_offset) });
}

/* The arenas form a ring. Returns how many it has, or 0 if it does not lead back to this one. */
static size_t
measure_ring(const struct malloc_state *state, uint64_t arena, const struct layout *layout)
{
	uint64_t at = arena;

	for (size_t count = 1; count < ARENAS_LIMIT && at != 0; count++) {
		at = heap_word_or_zero(
			state->space, fields_from(state, at + layout->top_offset).next);
		if (at == arena)
			return count;
	}
	return 0;
}

/*
 * In libc's data, two words before the start of the main heap count mmapped bytes: now, and at
 * most.
 */
static uint64_t
find_mmapped_bytes(const struct malloc_state *state, uint64_t arena, uint64_t heap_start)
{
	constexpr int REACH = 1 << 16; /* one source file defines both these and the arena */
	const struct sym_region *const data = heap_region_at(state->space, arena);

	for (uint64_t at = arena;
		data != nullptr && at >= data->start + 2 * state->word && arena - at < REACH;
		at -= state->word) {
		if (heap_word_or_zero(state->space, at) != heap_start)
			continue;

		const uint64_t now = heap_word_or_zero(state->space, at - 2 * state->word);
		const uint64_t most = heap_word_or_zero(state->space, at - state->word);

		/* Older versions have one more word, which stays 0. */
		if (most == 0 && now != 0)
			return heap_word_or_zero(state->space, at - 3 * state->word);
		if (now <= most && (now | most) % HEAP_PAGE == 0)
			return now;
	}
	return NUMBER_UNKNOWN;
}

/* The main heap ends with its top chunk, and is as long as all that the arena has had from brk. */
static bool
add_main_heap(struct malloc_state *state, uint64_t arena, struct fields fields)
{
	constexpr int NOT_CONTIGUOUS = 2;
	struct heap_space *const space = state->space;
	const uint64_t top = heap_word_or_zero(space, fields.top);
	const uint64_t size = heap_word_or_zero(space, fields.system_bytes);
	const struct sym_region *const region = heap_region_at(space, top);
	uint64_t end = top + chunk_size(heap_word_or_zero(space, top + state->word));
	char flags[4];

	if (size == 0)
		return true;
	if (heap_copy_saved(space, arena + sizeof(flags), flags, sizeof(flags)) == sizeof(flags) &&
		(heap_decode(space, flags, sizeof(flags)) & NOT_CONTIGUOUS))
		return heap_space_refuse(space,
			"its main heap is in pieces, because brk failed or is not used; that layout is not supported");
	/*
	 * If the top chunk was overwritten or cut off, the heap still ends with its mapping. While
	 * free() gives memory back, it is the mapping that is short.
	 */
	if (region != nullptr &&
		(end == top || end % HEAP_PAGE != 0 || end - size > top ||
			heap_region_at(space, end - size) == nullptr))
		end = region->end;
	if (region == nullptr || size > end || heap_region_at(space, end - size) == nullptr)
		return heap_space_refuse(space,
			"the arena at %#" PRIx64
			" is damaged, or of a glibc whose layout is not known",
			arena);
	malloc_add_heap(state,
		(struct malloc_heap){
			end - size, end, malloc_chunk_from(state, end - size), MALLOC_MAIN, top });
	state->mmapped_bytes = find_mmapped_bytes(state, arena, end - size);
	return true;
}

/* Returns false after a refusal. */
static bool
try_main_arena(struct malloc_state *state, uint64_t last_bin)
{
	const struct fields fields = fields_from(state, last_bin - 2 * state->word * BINS);

	for (const struct layout *layout = layouts; layout < layouts + countof(layouts); layout++) {
		const uint64_t arena = fields.top - layout->top_offset;

		if (!is_for_target(state, layout) || thread_arena_layout(state, arena) != nullptr)
			continue;

		const size_t ring_size = measure_ring(state, arena, layout);

		if (ring_size == 0)
			continue;
		add_arena(state, arena, layout);
		state->has_main_arena = true;
		if (ring_size != state->arenas.count && !state->space->is_damaged)
			return heap_space_refuse(state->space,
				"its arenas are not laid out as usual: %zu were found, and %zu are linked",
				state->arenas.count, ring_size);
		return add_main_heap(state, arena, fields);
	}
	return true;
}

/*
 * The main arena has initial values, so it is in the data of libc or of a static program. Returns
 * false after a refusal.
 */
static bool
search_extent(struct malloc_state *state, struct heap_extent extent)
{
	const struct sym_region *const region = heap_region_at(state->space, extent.start);

	if (extent.bytes == nullptr || region == nullptr || !region_is_writable(region) ||
		!region_may_be_file(region) || region->perms[3] == 's')
		return true;
	for (uint64_t at = extent.start; extent.start + extent.size - at >= state->word;
		at += state->word)
		if (is_empty_bin(state, at) && is_last_bin(state, at) && !try_main_arena(state, at))
			return false;
	return true;
}

bool
malloc_find_arenas(struct malloc_state *state)
{
	const struct heap_space *const space = state->space;
	const uint64_t alignment = thread_heap_alignment(state);

	for (size_t i = 0; i < space->extents.count; i++) {
		const struct heap_extent extent = space->extents.at[i];

		for (uint64_t at = -extent.start % alignment;
			extent.bytes != nullptr && at < extent.size; at += alignment)
			try_thread_heap(state, extent.start + at);
	}
	for (size_t i = 0; i < space->regions.count; i++) {
		const struct sym_region *const region = &space->regions.at[i];

		/* A heap that was cut off whole may have held a thread's cache. */
		state->has_lost_lists |= space->is_damaged && region_is_writable(region) &&
			region->start % alignment == 0 &&
			heap_count_saved(space, region_range(region)) == 0;
	}
	for (size_t i = 0; i < space->extents.count; i++)
		if (!search_extent(state, space->extents.at[i]))
			return false;
	state->has_lost_lists |= !state->has_main_arena;
	return true;
}
