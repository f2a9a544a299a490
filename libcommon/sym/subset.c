/*
 * Settling a table of 100,000 symbols takes several milliseconds, most of a short run. An excerpt
 * is a table of only the entries that bear on one address, which are settled in the same way.
 */
#include "base/memory.h"
#include "sym/formats/format.h"

struct sym_table *
sym_excerpt(const struct sym_table *whole, struct range range)
{
	struct sym_table *const excerpt = allocate(1, sizeof(*excerpt));
	const struct sym_entry *const end = whole->entries + whole->entry_count;
	uint64_t below = 0;
	uint64_t above = UINT64_MAX;

	/* It borrows everything but its entries and what is made from them. */
	*excerpt = *whole;
	excerpt->entries = nullptr;
	excerpt->entry_count = excerpt->entry_capacity = 0;
	excerpt->arena = (struct arena){};
	excerpt->is_excerpt = true;
	table_init(&excerpt->readable_names, sizeof(struct text));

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
			*sym_add(excerpt, 0, 0, SYM_SIZED, text_of("")) = *entry;
	sym_settle(excerpt);
	return excerpt;
}
