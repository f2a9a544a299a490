/* From a reader's entries to the ranges of symbols. */
#include <stdlib.h>

#include "base/sort.h"
#include "sym/table.h"

static size_t
leading_underscores(struct text name)
{
	size_t count = 0;

	while (count < name.length && name.bytes[count] == '_')
		count++;
	return count;
}

/* Like "cfree@GLIBC_2.2.5" beside "free": only old programs can link to it. */
static bool
is_retired(const struct sym_table *table, struct text name)
{
	return table->dialect == SYM_DIALECT_PLAIN && text_has(name, '@') &&
		text_find(name, "@@") == nullptr;
}

/* What an entry says about its address, before its name is looked at. More is better. */
static int
result_line(const struct sym_entry *entry)
{
	if (entry->name_length == 0)
		return 0;
	if (entry->is_last_resort)
		return entry->is_function ? 2 : 1;
	return entry->reach == SYM_SIZED || entry->reach == SYM_ELF_CODE ? 4 : 3;
}

/* Of equal entries, the name with the fewest leading underscores wins, and then byte order. */
static int
by_merit(const void *left, const void *right, void *argument)
{
	const struct sym_table *const table = argument;
	const struct sym_entry *const a = &table->entries[*(const uint32_t *)left];
	const struct sym_entry *const b = &table->entries[*(const uint32_t *)right];

	if (result_line(a) != result_line(b))
		return result_line(b) - result_line(a);
	if (a->reach != b->reach)
		return a->reach > b->reach ? -1 : 1;
	if (a->reach != SYM_ELF_CODE && a->end != b->end)
		return a->end > b->end ? -1 : 1;

	const struct text a_name = sym_entry_name(a);
	const struct text b_name = sym_entry_name(b);

	if (text_starts(a_name, ".L") != text_starts(b_name, ".L"))
		return text_starts(a_name, ".L") ? 1 : -1;
	if (is_retired(table, a_name) != is_retired(table, b_name))
		return is_retired(table, a_name) ? 1 : -1;
	if (leading_underscores(a_name) != leading_underscores(b_name))
		return leading_underscores(a_name) < leading_underscores(b_name) ? -1 : 1;
	return text_compare(a_name, b_name);
}

static uint32_t
end_of_group(const struct sym_table *table, uint32_t id)
{
	const uint64_t start = sym_entry_of(table, id)->start;

	do
		id++;
	while (id < table->entry_count && sym_entry_of(table, id)->start == start);
	return id;
}

static bool
stays_mangled(struct sym_table *table, uint32_t id)
{
	const struct text name = sym_entry_name(sym_entry_of(table, id));

	return text_starts(name, "_Z") && sym_readable(table, name).bytes == name.bytes;
}

/* Compilers keep an older mangling as an alias, and a demangler may know only that one. */
static void
prefer_readable(struct sym_table *table, uint32_t first, uint32_t end)
{
	const uint32_t best = table->order[first];

	if (end - first < 2 || (table->options.flags & SYM_MANGLED) || !stays_mangled(table, first))
		return;
	for (uint32_t id = first + 1; id < end; id++) {
		const struct sym_entry *const entry = sym_entry_of(table, id);

		if (result_line(entry) == result_line(&table->entries[best]) &&
			entry->end == table->entries[best].end && !stays_mangled(table, id)) {
			table->order[first] = table->order[id];
			table->order[id] = best;
			return;
		}
	}
}

void
sym_rank_aliases(struct sym_table *table, uint32_t id)
{
	if (table->last_wins || sym_entry_of(table, id)->is_ranked)
		return;

	const uint32_t end = end_of_group(table, id);

	qsort_r(&table->order[id], end - id, sizeof(*table->order), by_merit, table);
	prefer_readable(table, id, end);
	for (; id < end; id++)
		sym_entry_of(table, id)->is_ranked = true;
}

static ALWAYS_INLINE void
resolve_end(const struct sym_table *table, struct sym_entry *entry, uint64_t next_start,
	uint64_t sized_until)
{
	if (entry->is_open_ended) {
		const uint64_t *const highest = table_value(&table->parts, (uint32_t)entry->end);

		entry->end = max_u64(*highest, entry->start + 1);
	}
	if (entry->reach != SYM_SIZED)
		entry->end = min_u64(entry->end, next_start);
	if (entry->reach == SYM_LABEL && entry->start < sized_until)
		entry->end = entry->start;
}

/* A label that shares a sized symbol's start goes on after that symbol's end. */
static void
add_longer_labels(struct sym_table *table, uint32_t first, uint32_t end)
{
	const struct sym_entry *const best = sym_entry_of(table, first);

	for (uint32_t id = first + 1; id < end && best->reach == SYM_SIZED; id++) {
		const struct sym_entry *const entry = sym_entry_of(table, id);

		if (entry->end > best->end && !entry->is_last_resort) {
			range_map_add(&table->ranges,
				(struct ranked_range){ entry->start, entry->end, id, 0 });
			return;
		}
	}
}

static void
add_groups(struct sym_table *table)
{
	uint64_t sized_until = 0;

	for (uint32_t first = 0, end; first < table->entry_count; first = end) {
		end = end_of_group(table, first);

		const uint64_t next_start = end < table->entry_count ?
			sym_entry_of(table, end)->start :
			UINT64_MAX;
		bool ends_differ = false;

		for (uint32_t id = first; id < end; id++) {
			resolve_end(table, sym_entry_of(table, id), next_start, sized_until);
			ends_differ |= sym_entry_of(table, id)->end !=
				sym_entry_of(table, first)->end;
		}
		/* Otherwise the names can wait, and most are never needed. */
		if (ends_differ)
			sym_rank_aliases(table, first);

		const struct sym_entry *const best = sym_entry_of(table, first);

		if (best->reach == SYM_SIZED)
			sized_until = max_u64(sized_until, best->end);
		range_map_add(
			&table->ranges, (struct ranked_range){ best->start, best->end, first, 0 });
		if (ends_differ)
			add_longer_labels(table, first, end);
	}
}

static void
add_in_order_of_file(struct sym_table *table)
{
	for (uint32_t id = 0; id < table->entry_count; id++) {
		const struct sym_entry *const entry = sym_entry_of(table, id);

		range_map_add(&table->ranges,
			(struct ranked_range){ entry->start, entry->end, id, table->order[id] });
	}
}

void
sym_sort(struct sym_table *table)
{
	if (sym_is_sorted(table))
		return;
	table->order = sort_order(table->entries, table->entry_count, sizeof(*table->entries));
	range_map_reserve(&table->ranges, 2 * table->entry_count + RANGE_MAP_STEPS);
	if (table->last_wins)
		add_in_order_of_file(table);
	else
		add_groups(table);
	range_map_finish(&table->ranges);
}
