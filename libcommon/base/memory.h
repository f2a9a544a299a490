/* Allocation. Running out of memory ends the program with status 2, so callers do not check. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/compiler.h"

[[noreturn]] void out_of_memory(void);

/* A zeroed array, for free(). */
[[gnu::malloc, gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

/* A large zeroed array that is accessed at random: it gets huge pages. */
[[gnu::malloc, gnu::returns_nonnull]] void *allocate_huge(size_t count, size_t size);

/* Make room for needed elements in an array that has *capacity, at least doubling it. */
[[nodiscard, gnu::returns_nonnull]] void *grow(
	void *array, size_t *capacity, size_t needed, size_t size);

/* Grow an array that is indexed at random: the new elements are zeros. */
[[nodiscard, gnu::returns_nonnull]] void *grow_zeroed(
	void *array, size_t *capacity, size_t needed, size_t size);

/* Free a local pointer when it goes out of scope. A longjmp past it does not. */
#define AUTO_FREE [[gnu::cleanup(free_pointer)]]

static inline void
free_pointer(const void *variable)
{
	free(*(void *const *)variable);
}

/* A formatted string, for free(). */
[[gnu::returns_nonnull]] char *format_string(const char *format, ...) PRINTF_LIKE(1);

/*
 * Zeroed memory for big tables that are accessed at random: it grows without copying, and uses
 * huge pages once it is large. Start from NULL and size 0.
 */
[[nodiscard, gnu::returns_nonnull]] void *pages_resize(
	void *pages, size_t old_size, size_t new_size);
void pages_free(void *pages, size_t size);

constexpr int HUGE_PAGES_FROM = 4 << 20;
