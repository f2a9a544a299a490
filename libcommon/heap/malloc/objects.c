/* The allocations in use, step by step. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "heap/malloc/classes.h"
#include "heap/malloc/malloc.h"

void
malloc_add_heap(struct malloc_state *state, struct malloc_heap heap)
{
	vec_push(&state->heaps, heap);
}

static bool
find_allocations(struct malloc_state *state)
{
	struct heap_space *const space = state->space;
	uint64_t reach = 0;

	if (space->source == HEAP_MAPS)
		return heap_space_refuse(
			space, "is a memory map, which holds no objects; heapmap reads it");
	if (!malloc_find_arenas(state))
		return false;
	if (!state->has_main_arena && !space->is_damaged)
		return heap_space_refuse(space,
			"no heap of glibc's malloc was found; other allocators and layouts are not supported");
	if (!state->has_main_arena)
		malloc_recover_main_heap(state);
	sort_items(state->heaps.at, state->heaps.count, sizeof(*state->heaps.at));
	malloc_find_mmapped(state);
	sort_items(state->heaps.at, state->heaps.count, sizeof(*state->heaps.at));
	for (size_t i = 0; i < state->heaps.count; i++) {
		if (state->heaps.at[i].start < reach)
			return heap_space_refuse(
				space, "its heaps overlap, so their layout is not understood");
		if (!malloc_walk(state, &state->heaps.at[i]))
			return false;
		reach = state->heaps.at[i].end;
	}
	malloc_drop_cached(state);
	malloc_find_roots(state);
	if (space->needs & HEAP_NEED_REGISTERS)
		state->objects->unsaved_roots = malloc_find_unsaved_roots(state);
	malloc_map_parts(state);
	return true;
}

static bool
read_objects(struct heap_objects *objects, bool with_classes)
{
	struct malloc_state state = { objects, objects->space, objects->space->word_size,
		.alignment = MALLOC_ALIGNMENT_LIMIT, .mmapped_bytes = NUMBER_UNKNOWN };
	const bool is_read = find_allocations(&state);

	objects->is_partial = objects->space->is_damaged || objects->space->thread_count == 0;
	if (is_read && with_classes)
		cxx_name_objects(objects);
	free(state.arenas.at);
	free(state.heaps.at);
	return is_read;
}

static const char *const kind_names[] = {
	[MALLOC_MAIN] = "main",
	[MALLOC_THREAD] = "thread",
	[MALLOC_MMAP] = "mmap",
	[MALLOC_NONE] = "",
};

const struct heap_runtime heap_runtime_malloc = { read_objects, cxx_length, nullptr, kind_names,
	.is_collected = false };
