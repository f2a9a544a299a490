/*
 * A treap ordered by start, whose nodes are shared between copies and counted. A change copies
 * just the shared nodes on its path. Priorities are a hash of the start, which keeps the depth,
 * and so the recursion, logarithmic.
 */
#include "sym/space.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"

struct sym_space {
	struct sym_mapping mapping;
	struct sym_space *lower;
	struct sym_space *higher;
	uint32_t priority;
	uint32_t owners;
};

struct sym_space *
sym_space_copy(struct sym_space *space)
{
	if (space != nullptr)
		space->owners++;
	return space;
}

void
sym_space_free(struct sym_space *space)
{
	if (space == nullptr || --space->owners > 0)
		return;
	sym_space_free(space->lower);
	sym_space_free(space->higher);
	free(space);
}

static struct sym_space *
new_node(const struct sym_mapping *mapping)
{
	struct sym_space *const node = allocate(1, sizeof(*node));

	node->mapping = *mapping;
	node->priority = table_hash(table_number_key(&mapping->start));
	node->owners = 1;
	return node;
}

/* Trade a share in a node for a node that may be changed. */
static struct sym_space *
unshare_node(struct sym_space *node)
{
	if (node->owners == 1)
		return node;

	struct sym_space *const own = new_node(&node->mapping);

	own->lower = sym_space_copy(node->lower);
	own->higher = sym_space_copy(node->higher);
	node->owners--;
	return own;
}

/* Join two spaces, one wholly below the other. Like split, it uses up its arguments. */
static struct sym_space *
join(struct sym_space *lower, struct sym_space *higher)
{
	if (lower == nullptr || higher == nullptr)
		return lower != nullptr ? lower : higher;
	if (lower->priority > higher->priority) {
		lower = unshare_node(lower);
		lower->higher = join(lower->higher, higher);
		return lower;
	}
	higher = unshare_node(higher);
	higher->lower = join(lower, higher->lower);
	return higher;
}

/* Part the mappings that start below an address, cut off there, from those that do not. */
static void
split(struct sym_space *node, uint64_t address, struct sym_space **lower, struct sym_space **higher)
{
	if (node == nullptr) {
		*lower = *higher = nullptr;
		return;
	}
	node = unshare_node(node);
	if (node->mapping.start < address) {
		if (node->mapping.end > address)
			node->mapping.end = address;
		*lower = node;
		split(node->higher, address, &node->higher, higher);
	} else {
		*higher = node;
		split(node->lower, address, lower, &node->lower);
	}
}

/* Put a node, or nothing, in place of the range from start to end. */
static void
replace(struct sym_space **space, uint64_t start, uint64_t end, struct sym_space *node)
{
	const struct sym_mapping *const last = sym_space_below(*space, end - 1);
	struct sym_space *tail = nullptr;
	struct sym_space *lower;
	struct sym_space *middle;
	struct sym_space *higher;

	if (last != nullptr && last->end > end)
		tail = new_node(&(struct sym_mapping){ end, last->end,
			last->file_offset + (end - last->start), last->name, last->build_id });
	split(*space, start, &lower, &middle);
	split(middle, end, &middle, &higher);
	sym_space_free(middle);
	*space = join(join(lower, node), join(tail, higher));
}

bool
sym_space_map(struct sym_space **space, const struct sym_mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return false;
	replace(space, mapping->start, mapping->end, new_node(mapping));
	return true;
}

bool
sym_space_unmap(struct sym_space **space, uint64_t start, uint64_t end)
{
	const struct sym_mapping *const first = sym_space_above(*space, start);

	if (start >= end || first == nullptr || first->start >= end)
		return false;
	replace(space, start, end, nullptr);
	return true;
}

const struct sym_mapping *
sym_space_below(const struct sym_space *node, uint64_t address)
{
	const struct sym_mapping *found = nullptr;

	while (node != nullptr) {
		const bool fits = node->mapping.start <= address;

		found = fits ? &node->mapping : found;
		node = fits ? node->higher : node->lower;
	}
	return found;
}

const struct sym_mapping *
sym_space_above(const struct sym_space *node, uint64_t address)
{
	const struct sym_mapping *found = nullptr;

	while (node != nullptr) {
		const bool fits = node->mapping.end > address;

		found = fits ? &node->mapping : found;
		node = fits ? node->lower : node->higher;
	}
	return found;
}
