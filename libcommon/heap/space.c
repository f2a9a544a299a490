#include "heap/space.h"

#include "base/sort.h"
#include "heap/sources/memory.h"
#include "heap/sources/registers.h"

[[gnu::format(printf, 3, 0)]] static void complain(
	struct heap_space *space, enum status status, const char *format, va_list arguments);

static void
complain(struct heap_space *space, enum status status, const char *format, va_list arguments)
{
	buffer_printf(&space->report->messages, "%s: ", space->name);
	report_vadd(space->report, status, format, arguments);
}

void
heap_space_damage(struct heap_space *space, const char *format, ...)
{
	va_list arguments;

	space->is_damaged = true;
	va_start(arguments, format);
	complain(space, STATUS_DAMAGED, format, arguments);
	va_end(arguments);
}

bool
heap_space_refuse(struct heap_space *space, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(space, STATUS_FAILED, format, arguments);
	va_end(arguments);
	return false;
}

uint64_t
heap_stack_pointer(const struct heap_space *space, const struct heap_thread *thread)
{
	const struct register_set *const set = register_set_of(space->machine);

	return set != nullptr ? thread->registers[set->stack_pointer] : 0;
}

const struct heap_extent *
heap_extent_above(const struct heap_space *space, uint64_t address)
{
	const struct heap_extent *const extents = space->extents.at;

	if (extents == nullptr)
		return nullptr;

	const size_t above = sorted_above(extents, space->extents.count, sizeof(*extents), address);

	if (above > 0 && address - extents[above - 1].start < extents[above - 1].size)
		return &extents[above - 1];
	return above < space->extents.count ? &extents[above] : nullptr;
}

uint64_t
heap_count_saved(const struct heap_space *space, struct range range)
{
	const struct heap_extent *extent;
	uint64_t count = 0;

	while (range.from < range.to &&
		(extent = heap_extent_above(space, range.from)) != nullptr &&
		extent->start < range.to) {
		const uint64_t end = min_u64(extent->start + extent->size, range.to);

		count += end - max_u64(extent->start, range.from);
		range.from = end;
	}
	return count;
}

size_t
heap_copy_saved(const struct heap_space *space, uint64_t address, void *to, size_t size)
{
	const struct heap_extent *extent;
	size_t done = 0;

	while (done < size && (extent = heap_extent_above(space, address + done)) != nullptr &&
		extent->start <= address + done) {
		const uint64_t offset = address + done - extent->start;
		size_t length = (size_t)min_u64(size - done, extent->size - offset);

		if (extent->bytes != nullptr)
			memcpy((char *)to + done, extent->bytes + offset, length);
		else if (extent->is_zeros)
			memset((char *)to + done, 0, length);
		else
			length = heap_process_read(
				space->process, address + done, (char *)to + done, length);
		if (length == 0)
			break;
		done += length;
	}
	return done;
}

bool
heap_fetch_word(struct heap_space *space, uint64_t address, uint64_t *word)
{
	const struct heap_extent *const extent = heap_extent_above(space, address);
	char bytes[sizeof(*word)];

	if (extent != nullptr && extent->bytes != nullptr)
		space->recent = *extent;
	if (heap_copy_saved(space, address, bytes, space->word_size) < space->word_size)
		return false;
	*word = heap_decode_word(space, bytes);
	return true;
}

bool
heap_region_was_writable(const struct heap_space *space, const struct sym_region *region)
{
	const struct sym_region *const next = region + 1;

	return region_is_writable(region) ||
		(region_may_be_file(region) && region->perms[2] == '-' &&
			next < space->regions.at + space->regions.count &&
			region_is_writable(next) && text_equal(next->name, region->name));
}
