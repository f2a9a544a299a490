/*
 * Freed chunks still look used while they wait in a thread's cache (tcache) or in a fastbin. Each
 * list holds one size, and is linked through the first of the user's words: to the user's bytes in
 * a tcache, to the chunk in a fastbin. Since 2.32 a link is masked with its own address.
 */
#include <inttypes.h>

#include "heap/index.h"
#include "heap/malloc/malloc.h"

constexpr int MASK_SHIFT = 12;
constexpr int SMALL_BINS = 64;
constexpr size_t LISTS_LIMIT = 76;

/* A tcache is an allocation too: a number for each list, and then the head of each. */
static const struct cache_layout {
	unsigned list_count;
	unsigned number_size;
	bool counts_members; /* or else the room that is left */
} cache_layouts[] = {
	{ 64, 1, true },  /* from 2.26 */
	{ 64, 2, true },  /* from 2.30 */
	{ 76, 2, false }, /* from 2.42, with 12 lists of larger chunks */
};

/* The usable bytes of the smallest chunk with room for a request. */
static uint64_t
usable_size(const struct malloc_state *state, uint64_t request)
{
	return request + -(request + state->word) % state->alignment;
}

static uint64_t
size_of_bin(const struct malloc_state *state, size_t bin)
{
	return 3 * state->word + bin * state->alignment;
}

static struct heap_object *
object_at(const struct malloc_state *state, uint64_t address)
{
	struct heap_objects *const objects = state->objects;
	const uint32_t found = heap_index_find(heap_index_of(objects), address);

	return found != HEAP_NO_OBJECT && objects->items[found].address == address ?
		&objects->items[found] :
		nullptr;
}

struct list {
	uint64_t head;
	uint64_t link_offset; /* from where a link points to the user's bytes */
	uint64_t size;        /* of its members; 0 if they differ */
};

/* NULL unless a link leads to a chunk that fits the list, and has not been dropped. */
static struct heap_object *
member_at(const struct malloc_state *state, const struct list *list, uint64_t link)
{
	struct heap_object *const object = object_at(state, link + list->link_offset);

	return object != nullptr && object->class != HEAP_DROPPED &&
			(object->size == list->size || list->size == 0) ?
		object :
		nullptr;
}

static bool
may_be_header(const struct malloc_state *state, uint64_t address, uint64_t size)
{
	uint64_t head;

	return !heap_saved_word(state->space, address, &head) ||
		chunk_size(head) == size + state->word;
}

/* Whether a word could be the link of a list that holds an allocation's size. */
static bool
may_be_link(const struct malloc_state *state, uint64_t link, uint64_t size)
{
	const struct sym_region *const region = heap_region_at(state->space, link);

	return link == 0 ||
		(region != nullptr && region_is_writable(region) && link % (2 * state->word) == 0 &&
			(may_be_header(state, link - state->word, size) ||
				may_be_header(state, link + state->word, size)));
}

/* Returns false if the list is broken. A link of the wrong form leads to no chunk. */
static bool
drop_list(struct malloc_state *state, const struct list *list)
{
	for (struct heap_object *member = member_at(state, list, list->head); member != nullptr;) {
		const uint64_t link = heap_word_or_zero(state->space, member->address);
		const uint64_t unmasked = link ^ member->address >> MASK_SHIFT;

		member->class = HEAP_DROPPED;
		state->has_masked_links |= unmasked == 0;
		if (link == 0 || unmasked == 0)
			return true;
		member = member_at(state, list, unmasked);
		if (member == nullptr)
			member = member_at(state, list, link);
		/* A link into the part that was cut off still shows its form. */
		state->has_masked_links |= member == nullptr &&
			!may_be_link(state, link, list->size) &&
			may_be_link(state, unmasked, list->size);
	}
	return list->head == 0;
}

static void
drop_or_complain(struct malloc_state *state, const struct list *list)
{
	if (drop_list(state, list))
		return;
	state->has_lost_lists = true;
	if (!state->space->is_damaged)
		heap_space_damage(state->space,
			"the list of free chunks at %#" PRIx64 " is overwritten",
			list->head + list->link_offset);
}

/* Whether a list's first member fits it. Where no count bears it out, a masked link must. */
static bool
starts_well(const struct malloc_state *state, const struct list *list, bool is_counted)
{
	const uint64_t link = heap_word_or_zero(state->space, list->head);
	const uint64_t unmasked = link ^ list->head >> MASK_SHIFT;

	return member_at(state, list, list->head) != nullptr &&
		(is_counted || unmasked == 0 || object_at(state, unmasked) != nullptr);
}

/* Read the lists of an allocation. Returns false if it is not a tcache with something in it. */
static bool
read_cache(const struct malloc_state *state, uint64_t address, const struct cache_layout *layout,
	struct list lists[])
{
	const uint64_t heads = address + (uint64_t)layout->list_count * layout->number_size;
	size_t sound = 0;
	size_t unsound = 0;

	for (size_t i = 0; i < layout->list_count && unsound <= 1; i++) {
		char number[2];

		lists[i] = (struct list){ heap_word_or_zero(state->space, heads + i * state->word),
			0, i < SMALL_BINS ? size_of_bin(state, i) : 0 };
		if (heap_copy_saved(state->space, address + i * layout->number_size, number,
			    layout->number_size) < layout->number_size)
			return false;

		const bool has_members = heap_decode(state->space, number, layout->number_size) !=
			0;
		const bool has_head = lists[i].head != 0;

		if (layout->counts_members && has_members != has_head)
			unsound++;
		else if (has_head && starts_well(state, &lists[i], layout->counts_members))
			sound++;
		else
			unsound += has_head;
	}
	/*
	 * One list may be half changed, or overwritten: that is how a process comes to dump core.
	 */
	return sound > unsound && unsound <= 1;
}

static void
drop_caches(struct malloc_state *state)
{
	const struct heap_objects *const objects = state->objects;
	uint64_t sizes[countof(cache_layouts)];
	struct list lists[LISTS_LIMIT];

	for (size_t i = 0; i < countof(sizes); i++)
		sizes[i] = usable_size(state,
			cache_layouts[i].list_count * (cache_layouts[i].number_size + state->word));
	for (const struct heap_object *object = objects->items;
		object < objects->items + objects->count; object++) {
		for (size_t i = 0; i < countof(sizes); i++) {
			/*
			 * A chunk takes in a remainder that is too small to stand alone, and 2.43
			 * rounds its request twice.
			 */
			if (likely(object->size - sizes[i] >= 4 * state->word + state->alignment) ||
				!read_cache(state, object->address, &cache_layouts[i], lists))
				continue;
			for (size_t j = 0; j < cache_layouts[i].list_count; j++)
				drop_or_complain(state, &lists[j]);
		}
	}
}

static void
drop_fastbins(struct malloc_state *state, const struct malloc_arena *arena)
{
	const uint64_t word = state->word;

	for (size_t i = 0; i < arena->fastbin_count; i++)
		drop_or_complain(state,
			&(struct list){ heap_word_or_zero(state->space, arena->fastbins + i * word),
				2 * word, (i + 2) * 2 * word - word });
}

/* Drop the chunks that look like members of a list. Returns how many. */
static size_t
drop_lookalikes(const struct malloc_state *state, bool is_masked)
{
	const struct heap_objects *const objects = state->objects;
	size_t dropped = 0;

	for (struct heap_object *object = objects->items; object < objects->items + objects->count;
		object++) {
		const uint64_t link = heap_word_or_zero(state->space, object->address) ^
			(is_masked ? object->address >> MASK_SHIFT : 0);

		if (object->class != HEAP_DROPPED &&
			object->size < size_of_bin(state, SMALL_BINS) &&
			may_be_link(state, link, object->size)) {
			object->class = HEAP_DROPPED;
			dropped++;
		}
	}
	return dropped;
}

/* Where lists are lost or broken, their members must not be shown as in use. */
static void
drop_doubtful(const struct malloc_state *state)
{
	size_t dropped = drop_lookalikes(state, true);

	if (dropped == 0 && !state->has_masked_links)
		dropped = drop_lookalikes(state, false);
	if (dropped > 0)
		heap_space_damage(state->space,
			"some of malloc's free lists are lost, so %zu chunk%s that may be free %s left out",
			dropped, plural(dropped), dropped == 1 ? "is" : "are");
}

void
malloc_drop_cached(struct malloc_state *state)
{
	drop_caches(state);
	for (size_t i = 0; i < state->arenas.count; i++)
		drop_fastbins(state, &state->arenas.at[i]);
	if (state->has_lost_lists)
		drop_doubtful(state);
	heap_objects_sweep(state->objects);
}
