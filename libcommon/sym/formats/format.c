#include "sym/formats/format.h"

#include "base/memory.h"

void
sym_reserve_entries(struct sym_table *table, size_t count)
{
	const size_t size = sizeof(*table->entries);

	if (count <= table->entry_capacity)
		return;
	count = (size_t)max_u64(count, 2 * table->entry_capacity);
	/* In whole huge pages, a large table saves a millisecond of page faults. */
	if (count * size > HUGE_PAGES_FROM / 4)
		count += -count % (HUGE_PAGES_FROM / size);
	table->entries = pages_resize(table->entries, table->entry_capacity * size, count * size);
	table->entry_capacity = count;
}

struct sym_entry *
sym_add(struct sym_table *table, uint64_t start, uint64_t end, enum sym_reach reach,
	struct text name)
{
	if (unlikely(table->entry_count == table->entry_capacity))
		sym_reserve_entries(table, table->entry_count + 1024);

	struct sym_entry *const entry = &table->entries[table->entry_count++];

	*entry = (struct sym_entry){
		.start = start,
		.end = end,
		.name = name.bytes,
		.name_length = (uint32_t)min_u64(name.length, SYM_C_STRING - 1) & SYM_C_STRING,
		.reach = reach & 7,
	};
	return entry;
}

void
sym_add_to_part(struct sym_table *table, struct sym_entry *entry, struct text part)
{
	const uint32_t id = table_intern(&table->parts, part);
	uint64_t *const highest = table_value(&table->parts, id);

	*highest = max_u64(*highest, entry->start);
	if (entry->end == 0) {
		entry->end = id;
		entry->is_open_ended = true;
	}
}

uint32_t
sym_add_object(struct sym_table *table, struct text name)
{
	return name.length > 0 ? table_intern(&table->objects, name) : 0;
}

void
sym_add_code(struct sym_table *table, struct range range)
{
	vec_push(&table->code, range);
}

void
sym_add_segment(struct sym_table *table, struct sym_segment segment)
{
	vec_push(&table->segments, segment);
}
