/* Allocation. Running out of memory ends the program with status 2, so callers do not check. */
#pragma once

#include <stddef.h>

#include "base/compiler.h"

_Noreturn void out_of_memory(void);

/* A zeroed array, for free(). */
void *allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* The same for a large one that is accessed at random: it gets huge pages. */
void *allocate_huge(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* Make room for needed elements in an array that has *capacity, at least doubling it. */
void *grow(void *array, size_t *capacity, size_t needed, size_t size) MUST_CHECK
	__attribute__((returns_nonnull));

/* The same for an array that is indexed at random: the new elements are zeros. */
void *grow_zeroed(void *array, size_t *capacity, size_t needed, size_t size) MUST_CHECK
	__attribute__((returns_nonnull));

/* A formatted string, for free(). */
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/*
 * Zeroed memory for big tables that are accessed at random: it grows without copying, and uses
 * huge pages once it is large. Start from NULL and size 0.
 */
void *pages_resize(void *pages, size_t old_size, size_t new_size) MUST_CHECK
	__attribute__((returns_nonnull));
void pages_free(void *pages, size_t size);

enum { HUGE_PAGES_FROM = 4 << 20 };
