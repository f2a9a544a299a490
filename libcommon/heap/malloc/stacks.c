/*
 * A thread's descriptor is at the top of its stack, which glibc keeps for reuse when the thread
 * ends. In every version the descriptor has, in this order and with other members between them:
 * two links of a list; the thread's id; 64 words of thread-specific data; a pointer to those; the
 * result; 8 bytes of scheduling; the start routine; and the start and size of the stack.
 */
#include "heap/malloc/stacks.h"

#include <elf.h>

#include "base/sort.h"

constexpr uint64_t RED_ZONE = 128; /* below the stack pointer, which x86-64 code may use */
constexpr int SPECIFIC_WORDS = 64;
constexpr uint64_t DESCRIPTOR_REACH = 1024; /* from one member that is looked for to the next */

/* The links are in a ring. The list of robust mutexes, which comes later, has another form. */
static uint64_t
find_links(struct heap_space *space, uint64_t specific)
{
	const uint64_t word = space->word_size;

	for (uint64_t at = specific - word; specific - at < DESCRIPTOR_REACH; at -= word) {
		const uint64_t next = heap_word_or_zero(space, at);

		if (next != at && heap_word_or_zero(space, next + word) == at &&
			heap_word_or_zero(space, heap_word_or_zero(space, at + word)) == at)
			return at;
	}
	return 0;
}

/* Returns the address of the two words that give the stack, or 0. */
static uint64_t
find_block(struct heap_space *space, uint64_t from, struct range *block)
{
	for (uint64_t at = from; at - from < DESCRIPTOR_REACH; at += space->word_size) {
		const uint64_t start = heap_word_or_zero(space, at);
		const uint64_t size = heap_word_or_zero(space, at + space->word_size);

		*block = (struct range){ start, start + size };
		if (start % HEAP_PAGE == 0 && size < start && range_holds(*block, at))
			return at;
	}
	return 0;
}

/* The table of thread-local blocks. x86 has it after a pointer to itself, before the links. */
static uint64_t
find_dtv(struct heap_space *space, uint64_t links, uint64_t block_at)
{
	const uint64_t word = space->word_size;

	for (uint64_t at = links - word; links - at < DESCRIPTOR_REACH; at -= word)
		if (heap_word_or_zero(space, at) == at)
			return at + word;
	/* Others have it just after the descriptor, whose last members hold no pointers. */
	for (uint64_t at = block_at + 2 * word; at - block_at < 2 * DESCRIPTOR_REACH; at += word)
		if (heap_region_at(space, heap_word_or_zero(space, at)) != nullptr)
			return at;
	return 0;
}

/* A detached thread has no use for its result. It names itself as the one that will join it. */
static uint64_t
find_result(struct heap_space *space, struct range members, struct range block)
{
	const uint64_t word = space->word_size;

	for (uint64_t at = members.from; at < members.to; at += word) {
		const struct sym_region *const region = heap_region_at(
			space, heap_word_or_zero(space, at));
		const uint64_t result = at - 8 - word;

		if (region != nullptr && region_may_be_file(region) && !region_is_writable(region))
			return range_holds(block, heap_word_or_zero(space, result - word)) ? 0 :
											     result;
	}
	return 0;
}

/* The id is 0 once the thread has ended, and -1 once it has been joined. */
static bool
read_descriptor(struct heap_space *space, uint64_t pointer_at, struct thread_stack *stack)
{
	const uint64_t word = space->word_size;
	const uint64_t links = find_links(space, pointer_at - SPECIFIC_WORDS * word);
	const uint64_t block_at = find_block(space, pointer_at, &stack->memory);
	char bytes[sizeof(int32_t)];

	if (links == 0 || block_at == 0 ||
		heap_copy_saved(space, links + 2 * word, bytes, sizeof(bytes)) < sizeof(bytes))
		return false;

	const int32_t id = (int32_t)heap_decode(space, bytes, sizeof(bytes));

	stack->has_ended = id <= 0;
	stack->thread = stack->has_ended ? 0 : (uint32_t)id;
	stack->dead_end = stack->has_ended ? stack->memory.to : stack->memory.from;
	if (stack->has_ended)
		stack->kept[0] = find_dtv(space, links, block_at);
	if (id == 0)
		stack->kept[1] = find_result(
			space, (struct range){ pointer_at, block_at }, stack->memory);
	return true;
}

static void
search(struct heap_space *space, struct range range, stack_list *stacks)
{
	const uint64_t word = space->word_size;
	const struct heap_extent *extent;

	for (; (extent = heap_extent_above(space, range.from)) != nullptr &&
		extent->start < range.to;
		range.from = extent->start + extent->size) {
		const uint64_t end = min_u64(range.to, extent->start + extent->size);

		for (uint64_t at = max_u64(range.from, extent->start);
			extent->bytes != nullptr && at < end && end - at >= word; at += word) {
			struct thread_stack stack = {};

			if (unlikely(
				    heap_decode_word(space, extent->bytes + (at - extent->start)) ==
				    at - SPECIFIC_WORDS * word) &&
				read_descriptor(space, at, &stack) &&
				(stacks->count == 0 ||
					stack.memory.from >=
						stacks->at[stacks->count - 1].memory.to))
				vec_push(stacks, stack);
		}
	}
}

struct thread_stack *
stack_holding(const stack_list *stacks, uint64_t address)
{
	const size_t above = sorted_above(stacks->at, stacks->count, sizeof(*stacks->at), address);

	return above > 0 && address < stacks->at[above - 1].memory.to ? &stacks->at[above - 1] :
									nullptr;
}

/*
 * Only a thread's own stack is known to be dead below its pointer. Another, for a signal handler or
 * a coroutine, may lie among other data.
 */
static void
follow_pointer(const struct heap_space *space, struct thread_stack *stack,
	const struct heap_thread *thread)
{
	const uint64_t end = heap_stack_pointer(space, thread) -
		(space->machine == EM_X86_64 ? RED_ZONE : 0);

	if (stack->dead_end == stack->memory.from || end < stack->dead_end)
		stack->dead_end = max_u64(end, stack->memory.from);
	stack->thread = thread->id;
	stack->has_ended = false;
}

void
stacks_find(
	struct heap_space *space, const struct range_map *map, uint32_t value, stack_list *stacks)
{
	const struct sym_region *const main = heap_region_at(space, space->in_main_stack);

	for (size_t i = 0; i < map->count; i++)
		if (map->values[i] == value && (main == nullptr || map->starts[i] != main->start))
			search(space, (struct range){ map->starts[i], map->starts[i + 1] }, stacks);
	if (main != nullptr && stack_holding(stacks, main->start) == nullptr)
		vec_push(stacks,
			(struct thread_stack){ region_range(main), .dead_end = main->start });
	sort_items(stacks->at, stacks->count, sizeof(*stacks->at));
	for (size_t i = 0; i < space->thread_count; i++) {
		struct thread_stack *const stack = stack_holding(
			stacks, heap_stack_pointer(space, &space->threads[i]));

		if (stack != nullptr)
			follow_pointer(space, stack, &space->threads[i]);
	}
}
