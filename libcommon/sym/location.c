#include "sym/location.h"

#include "base/number.h"
#include "sym/table.h"

/* Data may be at an odd address, but for code bit 0 only says that it is Thumb. */
static uint64_t
without_thumb_bit(struct sym_table *table, uint64_t address, bool is_return)
{
	if (!(table->options.flags & SYM_CODE_POINTERS) || !(address & 1))
		return address;
	if (is_return)
		return address - 1;

	const uint32_t symbol = range_map_find(&table->ranges, address - 1);

	return symbol != SYM_NONE && sym_get(table, symbol).is_code ? address - 1 : address;
}

/* Returns false if no symbol of the table covers the address. */
static ALWAYS_INLINE bool
find_symbol(const struct sym_placement *placement, struct sym_table *table, uint64_t address,
	struct sym_location *location)
{
	const bool is_return = (table->options.flags & SYM_RETURNS) && !placement->is_exact;
	uint64_t linked = address - placement->bias;
	uint64_t start;

	if (unlikely(table->facts.has_thumb))
		linked = without_thumb_bit(table, linked, is_return);

	const uint32_t symbol = range_map_find_with_start(
		&table->ranges, linked - is_return, &start);

	if (unlikely(symbol == SYM_NONE || address == NUMBER_UNKNOWN))
		return false;
	if (unlikely(start == RANGE_MAP_RESUMED))
		start = sym_start(table, symbol);
	*location = (struct sym_location){
		.table = table,
		.bias = placement->bias,
		.link_address = linked - is_return,
		.offset = linked - start,
		.symbol = symbol,
		.inlined = SYM_NONE,
		.placement = placement->id,
	};
	return true;
}

static void
find_in_subset(
	const struct sym_placement *placement, uint64_t address, struct sym_location *location)
{
	struct sym_module *const module = placement->module;
	const uint64_t linked = address - placement->bias;

	/* A Thumb bit and a return each move the address down by one. */
	struct sym_table *const subset = sym_subset(module->table,
		(struct range){ linked - min_u64(linked, 2), max_u64(linked, linked + 1) });

	module->subsets[module->subset_count++] = subset;
	if (find_symbol(placement, subset, address, location))
		location->subset = module->subset_count;
	else
		*location = SYM_NOWHERE;
}

static void
find_in_tables(const struct sym_placement placements[], size_t placement_count,
	const uint64_t addresses[], size_t count, struct sym_location locations[])
{
	const struct sym_placement first = placements[0];
	struct sym_table *const table = first.module->table;

	sym_sort(table);
	for (size_t i = 0; i < count; i++)
		range_map_prefetch(&table->ranges, addresses[i] - first.bias);
	for (size_t i = 0; i < count; i++) {
		bool is_found = find_symbol(&first, table, addresses[i], &locations[i]);

		for (size_t j = 1; !is_found && j < placement_count; j++)
			is_found = find_symbol(&placements[j], placements[j].module->table,
				addresses[i], &locations[i]);
		if (!is_found)
			locations[i] = SYM_NOWHERE;
	}
}

static void
count_doubts(
	const struct sym_placement *placement, const struct sym_location locations[], size_t count)
{
	struct sym_doubts *const doubts = &placement->module->table->doubts;

	for (size_t i = 0; doubts->ranges.count > 0 && i < count; i++)
		if (locations[i].table != nullptr && locations[i].placement == placement->id &&
			sym_entry_of(locations[i].table, locations[i].symbol)->name_length > 0)
			sym_doubts_count(doubts, locations[i].link_address, locations[i].offset);
}

void
sym_locate(const struct sym_placement placements[], size_t placement_count,
	const uint64_t addresses[], size_t count, struct sym_location locations[])
{
	const struct sym_module *const first = placements[0].module;
	const unsigned flags = first->options.flags;

	if (!sym_is_sorted(first->table) && first->subset_count + count <= SYM_SUBSETS_LIMIT)
		for (size_t i = 0; i < count; i++)
			find_in_subset(placements, addresses[i], &locations[i]);
	else
		find_in_tables(placements, placement_count, addresses, count, locations);
	for (size_t i = 0; i < placement_count; i++)
		count_doubts(&placements[i], locations, count);

	for (size_t i = 0; (flags & (SYM_LINES | SYM_INLINES)) && i < count; i++) {
		struct sym_location *const location = &locations[i];

		if (location->table != nullptr)
			location->line = sym_find_line(location->table, location->link_address);
		if (location->table != nullptr && (flags & SYM_INLINES))
			location->inlined = sym_find_inline(
				location->table, location->link_address);
	}
}

struct sym_location
sym_locate_one(struct sym_module *module, uint64_t bias, uint64_t address)
{
	struct sym_location location = SYM_NOWHERE;

	if (sym_module_table(module) != nullptr)
		sym_locate(&(struct sym_placement){ .module = module, .bias = bias }, 1, &address,
			1, &location);
	return location;
}

struct text
sym_location_name(const struct sym_location *location)
{
	return location->table != nullptr ? sym_name(location->table, location->symbol) :
					    (struct text){};
}

uint64_t *
sym_unresolved_count(struct sym_module *module, const struct sym_location *location)
{
	if (sym_module_table(module) == nullptr)
		return &module->unresolved[SYM_UNUSABLE];

	if (module->table->facts.lacks_debug_file &&
		(location->table == nullptr ||
			sym_get(location->table, location->symbol).is_stand_in))
		return &module->unresolved[SYM_STRIPPED];
	return nullptr;
}
