/* Many small allocations that are freed together. All zeros is an empty arena. */
#pragma once

#include "base/text.h"

struct arena {
	struct arena_chunk *chunk; /* the newest, which links to the others */
	size_t used;
	size_t capacity;
};

/* Zeroed, and aligned for pointers and 64-bit numbers. */
[[gnu::returns_nonnull]] void *arena_allocate(struct arena *, size_t size);

/* A copy with a NUL after it. */
struct text arena_copy(struct arena *, struct text);

/* Free all that was allocated, but keep some room for what comes next. */
void arena_clear(struct arena *);

void arena_free(struct arena *);
