/*
 * Sorting a table of 100,000 symbols takes several milliseconds, most of a short run. A subset
 * is a table of only the entries that bear on one address, which are worked out in the same way.
 */
#include "base/memory.h"
#include "sym/formats/format.h"

struct sym_table *
sym_subset(const struct sym_table *whole, struct range range)
{
	struct sym_table *const subset = allocate(1, sizeof(*subset));
	const struct sym_entry *const end = whole->entries + whole->entry_count;
	uint64_t below = 0;
	uint64_t above = UINT64_MAX;

	/* It borrows everything but its entries and what is made from them. */
	*subset = *whole;
	subset->entries = nullptr;
	subset->entry_count = subset->entry_capacity = 0;
	subset->arena = (struct arena){};
	subset->is_subset = true;
	table_init(&subset->readable_names, sizeof(struct text));

	for (const struct sym_entry *entry = whole->entries; entry < end; entry++) {
		below = max_u64(below, entry->start <= range.from ? entry->start : 0);
		above = min_u64(above, entry->start >= range.to ? entry->start : UINT64_MAX);
	}
	/* A sized entry from further down may cover the range, or a label just below it. */
	uint64_t lowest = below;

	for (const struct sym_entry *entry = whole->entries; entry < end; entry++)
		lowest = min_u64(lowest,
			entry->reach == SYM_SIZED && entry->end > below ? entry->start : lowest);
	for (const struct sym_entry *entry = whole->entries; entry < end; entry++)
		if (entry->start - lowest <= above - lowest)
			*sym_add(subset, 0, 0, SYM_SIZED, text_of("")) = *entry;
	sym_sort(subset);
	return subset;
}
