#include "base/memory.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/report.h"

void
out_of_memory(void)
{
	errx(STATUS_FAILED, "out of memory");
}

void *
allocate(size_t count, size_t size)
{
	void *const array = calloc(count > 0 ? count : 1, size);

	if (array == nullptr)
		out_of_memory();
	return array;
}

void *
allocate_huge(size_t count, size_t size)
{
	constexpr int HUGE_PAGE = 2 << 20;
	char *const array = allocate(count, size);
	const size_t lead = -(uintptr_t)array % HUGE_PAGE;

	if (count * size >= HUGE_PAGES_FROM)
		(void)madvise(array + lead, count * size - lead, MADV_HUGEPAGE);
	return array;
}

void *
grow(void *array, size_t *capacity, size_t needed, size_t size)
{
	if (array != nullptr && needed <= *capacity)
		return array;
	*capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
	/*
	 * reallocarray would be taken from libbsd, which every tool would then load at its start.
	 */
	if (ckd_mul(&size, *capacity > 0 ? *capacity : 1, size))
		out_of_memory();
	array = realloc(array, size);
	if (array == nullptr)
		out_of_memory();
	return array;
}

void *
grow_zeroed(void *array, size_t *capacity, size_t needed, size_t size)
{
	const size_t old_size = *capacity * size;

	if (array != nullptr && needed <= *capacity)
		return array;
	array = grow(array, capacity, needed, size);
	memset((char *)array + old_size, 0, *capacity * size - old_size);
	return array;
}

char *
format_string(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	const int length = vasprintf(&string, format, arguments);
	va_end(arguments);
	if (length < 0)
		out_of_memory();
	return string;
}

void *
pages_resize(void *pages, size_t old_size, size_t new_size)
{
	if (pages == nullptr)
		pages = mmap(nullptr, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);
	else
		pages = mremap(pages, old_size, new_size, MREMAP_MAYMOVE);
	if (pages == MAP_FAILED)
		out_of_memory();
	if (new_size >= HUGE_PAGES_FROM)
		(void)madvise(pages, new_size, MADV_HUGEPAGE);
	return pages;
}

void
pages_free(void *pages, size_t size)
{
	if (pages != nullptr)
		(void)munmap(pages, size);
}
