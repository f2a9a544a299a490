#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

constexpr size_t CHUNK_WORDS = 2048;

struct arena_chunk {
	struct arena_chunk *older;
	uint64_t words[];
};

void *
arena_allocate(struct arena *arena, size_t size)
{
	const size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);

	if (arena->chunk == nullptr || words > arena->capacity - arena->used) {
		const size_t capacity = words > CHUNK_WORDS ? words : CHUNK_WORDS;
		struct arena_chunk *const chunk = allocate(
			1, sizeof(*chunk) + capacity * sizeof(uint64_t));

		chunk->older = arena->chunk;
		*arena = (struct arena){ .chunk = chunk, .capacity = capacity };
	}
	arena->used += words;
	return &arena->chunk->words[arena->used - words];
}

struct text
arena_copy(struct arena *arena, struct text text)
{
	char *const copy = arena_allocate(arena, text.length + 1);

	if (text.length > 0)
		memcpy(copy, text.bytes, text.length);
	return (struct text){ copy, text.length };
}

void
arena_clear(struct arena *arena)
{
	if (arena->chunk == nullptr)
		return;
	arena_free(&(struct arena){ .chunk = arena->chunk->older });
	arena->chunk->older = nullptr;
	memset(arena->chunk->words, 0, arena->used * sizeof(uint64_t));
	arena->used = 0;
}

void
arena_free(struct arena *arena)
{
	for (struct arena_chunk *chunk = arena->chunk, *older; chunk != nullptr; chunk = older) {
		older = chunk->older;
		free(chunk);
	}
	*arena = (struct arena){};
}
