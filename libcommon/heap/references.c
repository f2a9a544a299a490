#include "heap/references.h"

#include "base/digits.h"
#include "heap/index.h"

/* Words are looked up in batches, so that their cache misses overlap. */
constexpr int BATCH = 256;

struct scanner {
	const struct heap_space *space;
	struct heap_index *index;
	bool needs_starts;
	reference_visitor *visit;
	void *argument;

	struct heap_extent extent; /* the last one used */
	size_t count;
	struct heap_reference found[BATCH];
	const uint32_t *slots[BATCH];
};

static void
flush(struct scanner *scanner)
{
	const struct heap_index *const index = scanner->index;
	size_t kept = 0;

	for (size_t i = 0; i < scanner->count; i++) {
		scanner->found[i].to = *scanner->slots[i];
		__builtin_prefetch(&index->items[scanner->found[i].to]);
		__builtin_prefetch(&index->items[scanner->found[i].to + 2]);
	}
	for (size_t i = 0; i < scanner->count; i++) {
		struct heap_reference reference = scanner->found[i];

		reference.to = heap_index_scan(index, reference.to, reference.word);
		if (reference.to != HEAP_NO_OBJECT &&
			(!scanner->needs_starts || index->items[reference.to].has_header ||
				index->items[reference.to].address == reference.word))
			scanner->found[kept++] = reference;
	}
	scanner->visit(scanner->argument, scanner->found, kept);
	scanner->count = 0;
}

static ALWAYS_INLINE void
consider(struct scanner *scanner, uint32_t from, uint64_t address, uint64_t word)
{
	const uint32_t *const slot = heap_index_slot(scanner->index, word);

	if (slot == nullptr)
		return;
	__builtin_prefetch(slot);
	scanner->slots[scanner->count] = slot;
	scanner->found[scanner->count] = (struct heap_reference){ address, word, from, 0,
		HEAP_STRONG };
	if (++scanner->count == BATCH)
		flush(scanner);
}

/* Returns false if a part of the range was not saved. */
static ALWAYS_INLINE bool
scan(struct scanner *scanner, uint32_t from, struct range range)
{
	const struct heap_space *const space = scanner->space;
	const size_t word = space->word_size;
	bool is_whole = true;

	while (range.from < range.to) {
		if (unlikely(range.from - scanner->extent.start >= scanner->extent.size)) {
			const struct heap_extent *const next = heap_extent_above(space, range.from);

			if (next == nullptr || next->start >= range.to)
				return false;
			is_whole &= next->start <= range.from &&
				(next->bytes != nullptr || next->is_zeros);
			range.from = max_u64(range.from, next->start);
			scanner->extent = *next;
		}

		const struct heap_extent extent = scanner->extent;
		const uint64_t end = min_u64(range.to - extent.start, extent.size);

		for (uint64_t at = range.from - extent.start + (-range.from & (word - 1));
			at + word <= end && extent.bytes != nullptr; at += word)
			consider(scanner, from, extent.start + at,
				heap_decode_word(space, extent.bytes + at));
		range.from = extent.start + end;
	}
	return is_whole;
}

static void
start(struct scanner *scanner, struct heap_objects *objects, reference_visitor *visit,
	void *argument)
{
	scanner->space = objects->space;
	scanner->index = heap_index_of(objects);
	scanner->needs_starts = objects->runtime->is_collected;
	scanner->visit = visit;
	scanner->argument = argument;
	scanner->extent = (struct heap_extent){};
	scanner->count = 0;
}

bool
heap_visit_references(struct heap_objects *objects, uint32_t first, uint32_t end,
	reference_visitor *visit, void *argument)
{
	struct scanner scanner;
	size_t unsaved = 0;

	if (objects->runtime->references != nullptr) {
		objects->runtime->references(objects, first, end, visit, argument);
		return true;
	}
	start(&scanner, objects, visit, argument);
	for (uint32_t i = first; i < end; i++) {
		const struct heap_object *const object = &objects->items[i];

		if (!object->lacks_pointers)
			unsaved += !scan(&scanner, i,
				(struct range){ object->address, object->address + object->size });
	}
	flush(&scanner);
	if (unsaved > 0 && !objects->space->is_damaged)
		report_add(objects->space->report, STATUS_OK,
			"%s: lacks bytes of %zu object%s, so not all references are known",
			objects->space->name, unsaved, plural(unsaved));
	return unsaved == 0;
}

void
heap_visit_roots(struct heap_objects *objects, reference_visitor *visit, void *argument)
{
	const struct heap_space *const space = objects->space;
	struct scanner scanner;

	if (objects->runtime->references != nullptr) {
		objects->runtime->references(
			objects, HEAP_NO_OBJECT, HEAP_NO_OBJECT, visit, argument);
		return;
	}
	start(&scanner, objects, visit, argument);
	for (size_t i = 0; i < objects->root_count; i++)
		(void)scan(&scanner, HEAP_NO_OBJECT, objects->root_memory[i]);
	for (size_t i = 0; i < space->thread_count; i++)
		for (size_t j = 0; j < space->threads[i].register_count; j++)
			consider(&scanner, HEAP_NO_OBJECT, NUMBER_NONE,
				space->threads[i].registers[j]);
	flush(&scanner);
}

void
heap_name_element(struct buffer *name, uint64_t index)
{
	buffer_add_byte(name, '[');
	buffer_commit(name, put_decimal(buffer_reserve(name, DIGITS_LIMIT), index));
	buffer_add_byte(name, ']');
}
