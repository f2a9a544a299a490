#include "heap/gcj/blocks.h"

#include "base/memory.h"
#include "base/sort.h"
#include "heap/gcj/java.h"
#include "heap/gcj/summary.h"

constexpr size_t BLOCK_SIZE = 4096;

static bool
take_block(struct text *rest, struct gcj_block *block)
{
	const bool has_fields = gcj_take_hex(rest, "ptr = ", &block->address) &&
		gcj_take_decimal(rest, ", kind = ", &block->kind) &&
		gcj_take_decimal(rest, ", size = ", &block->size) &&
		gcj_take_decimal(rest, ", marks = ", &block->count);

	return gcj_take_line_end(rest) && has_fields && block->size > 0;
}

static uint64_t
count_objects(const struct heap_objects *objects, uint64_t block)
{
	const size_t size = sizeof(*objects->items);

	if (objects == nullptr || objects->is_partial)
		return NUMBER_UNKNOWN;
	return sorted_above(objects->items, objects->count, size, block + BLOCK_SIZE - 1) -
		sorted_above(objects->items, objects->count, size, block - 1);
}

static void
measure(struct gcj_block *block, const struct heap_objects *objects)
{
	const bool is_large = block->size >= BLOCK_SIZE;
	const uint64_t room = is_large ? 1 : BLOCK_SIZE / block->size;

	/* In an uncollectable block the collector also sets marks that belong to no object. */
	if (is_large)
		block->count = block->count > 0;
	else if (gcj_is_uncollectable(block->kind))
		block->count = count_objects(objects, block->address);
	block->total = block->size + -block->size % BLOCK_SIZE;
	block->wasted = is_large && block->count == 0 ? 0 : block->total - room * block->size;
	if (block->count > room) {
		block->count = block->used = block->free = NUMBER_UNKNOWN;
	} else {
		block->used = block->count * block->size;
		block->free = (room - block->count) * block->size;
	}
}

static struct gcj_block *
read_lines(struct heap_space *space, const struct heap_objects *objects, size_t *count)
{
	size_t capacity = 1;
	struct gcj_block *blocks = allocate(capacity, sizeof(*blocks));
	struct gcj_section map = {};
	bool has_bad_line = false;

	*count = 0;
	(void)gcj_summary_section(space, "block", &map);
	while (map.lines.length > 0) {
		const char *const line = map.lines.bytes;
		struct gcj_block block;

		if (take_block(&map.lines, &block)) {
			measure(&block, objects);
			blocks = grow(blocks, &capacity, *count + 1, sizeof(block));
			blocks[(*count)++] = block;
		} else if (line[0] != '#' && !has_bad_line) {
			gcj_summary_reject(space, line, "block");
			has_bad_line = true;
		}
	}
	return blocks;
}

struct gcj_block *
gcj_read_blocks(struct heap_space *space, size_t *count)
{
	struct gcj_section object_map;

	if (space->source != HEAP_GCJ_DUMP) {
		(void)heap_space_refuse(space, "is no libgcj dump, so it has no block map");
		return nullptr;
	}

	struct heap_objects *const objects = gcj_summary_section(space, "object", &object_map) ?
		heap_objects_open(space, nullptr, false) :
		nullptr;
	struct gcj_block *const blocks = read_lines(space, objects, count);

	heap_objects_close(objects);
	sort_items(blocks, *count, sizeof(*blocks));
	return blocks;
}
