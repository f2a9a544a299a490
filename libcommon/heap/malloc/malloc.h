/*
 * glibc's malloc, found by its shapes alone, so that libc needs no symbols and need not be at hand.
 * W is the word size. A chunk is two words, the size of a free predecessor and its own, and then
 * the user's bytes, which reach over the first word of the next chunk.
 */
#pragma once

#include "base/vec.h"
#include "heap/objects.h"

constexpr int MALLOC_ALIGNMENT_LIMIT = 16;

/* The low bits of a chunk's size. */
constexpr int PREVIOUS_IN_USE = 1;
constexpr int IS_MMAPPED = 2;
constexpr int CHUNK_FLAGS = 7;

enum malloc_kind { MALLOC_MAIN, MALLOC_THREAD, MALLOC_MMAP, MALLOC_NONE };

/* A run of chunks, or a mapping that holds one. */
struct malloc_heap {
	uint64_t start;
	uint64_t end;
	uint64_t first_chunk;
	enum malloc_kind kind;
	uint64_t top; /* the last chunk of its arena's newest heap, or 0 */
};

struct malloc_arena {
	struct range memory; /* of the structure itself */
	uint64_t fastbins;
	size_t fastbin_count;
};

struct malloc_state {
	struct heap_objects *objects;
	struct heap_space *space;
	uint64_t word;      /* W */
	uint64_t alignment; /* of the user's bytes: 8 or 16 */
	VEC(struct malloc_arena) arenas;
	VEC(struct malloc_heap) heaps;
	bool has_main_arena;
	bool has_lost_lists; /* of free chunks */
	bool has_masked_links;
	uint64_t mmapped_tail;  /* bytes after such a chunk, of which it has the use of half */
	uint64_t mmapped_bytes; /* by malloc's own count, or NUMBER_UNKNOWN */
};

/* Find the arenas and their heaps. Returns false after refusing a layout that is not known. */
[[nodiscard]] bool malloc_find_arenas(struct malloc_state *);

/* The other heaps must be in order. */
void malloc_find_mmapped(struct malloc_state *);

void malloc_add_heap(struct malloc_state *, struct malloc_heap);

/* For a core that has lost the main arena: add the first region that reads as a run of chunks. */
void malloc_recover_main_heap(struct malloc_state *);

/* Add the chunks of a heap that look used. Returns false after refusing it. */
[[nodiscard]] bool malloc_walk(struct malloc_state *, const struct malloc_heap *);

/* Drop the chunks that wait in a thread's cache or a fastbin. */
void malloc_drop_cached(struct malloc_state *);

void malloc_find_roots(const struct malloc_state *);

/* Note what each part of the private memory is, for rest.h. */
void malloc_map_parts(const struct malloc_state *);

/* The address of some memory that could hold more roots but was not saved, or 0. */
uint64_t malloc_find_unsaved_roots(const struct malloc_state *);

static inline uint64_t
chunk_size(uint64_t head)
{
	return head & ~(uint64_t)CHUNK_FLAGS;
}

/* The first chunk at or after an address whose user's bytes are aligned. */
static inline uint64_t
malloc_chunk_from(const struct malloc_state *state, uint64_t address)
{
	return address + -(address + 2 * state->word) % state->alignment;
}
