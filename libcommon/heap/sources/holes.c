#include "heap/sources/holes.h"

#include <errno.h>
#include <unistd.h>

#include "heap/sources/source.h"

struct range
heap_hole_from(int fd, uint64_t offset, uint64_t size)
{
	const off_t from = lseek(fd, (off_t)offset, SEEK_HOLE);
	const off_t to = from >= 0 ? lseek(fd, from, SEEK_DATA) : -1;

	if (from < 0 || to == from || (to < 0 && errno != ENXIO))
		return (struct range){ size, size };
	return (struct range){ (uint64_t)from, to >= 0 ? (uint64_t)to : size };
}

/* Extents meet only between pages, so that no word is split. */
void
heap_add_sparse(
	struct heap_space *space, struct heap_holes *holes, uint64_t start, struct text saved)
{
	const uint64_t offset = (uint64_t)(saved.bytes - space->file.bytes);
	const uint64_t end = offset + saved.length;
	uint64_t done = 0;

	for (uint64_t at = offset; at < end; at = holes->last.to) {
		if (at >= holes->last.to)
			holes->last = heap_hole_from(holes->fd, at, space->file.size);

		const uint64_t from = max_u64(holes->last.from, at) - offset;
		const uint64_t first = from + -from % HEAP_PAGE;
		const uint64_t last = (min_u64(holes->last.to, end) - offset) / HEAP_PAGE *
			HEAP_PAGE;

		if (first >= last)
			continue;
		heap_add_extent(space,
			(struct heap_extent){
				start + done, first - done, .bytes = saved.bytes + done });
		heap_add_extent(space,
			(struct heap_extent){ start + first, last - first, .is_zeros = true });
		done = last;
	}
	heap_add_extent(space,
		(struct heap_extent){
			start + done, saved.length - done, .bytes = saved.bytes + done });
}
