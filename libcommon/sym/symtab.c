#include "sym/symtab.h"

#include "sym/table.h"

const struct sym_facts *
sym_facts(const struct sym_table *table)
{
	return &table->facts;
}

bool
sym_is_sorted(const struct sym_table *table)
{
	return table->order != nullptr;
}

const struct range_map *
sym_ranges(const struct sym_table *table)
{
	return &table->ranges;
}

uint64_t
sym_start(const struct sym_table *table, uint32_t id)
{
	return sym_entry_of(table, id)->start;
}

struct sym_symbol
sym_get(struct sym_table *table, uint32_t id)
{
	sym_rank_aliases(table, id);

	const struct sym_entry *const entry = sym_entry_of(table, id);

	return (struct sym_symbol){
		.start = entry->start,
		.end = entry->end,
		.raw_name = sym_entry_name(entry),
		.object = entry->object != 0 ? table_key(&table->objects, entry->object) :
					       text_of(""),
		.is_code = entry->is_code,
		.is_stand_in = entry->is_last_resort && entry->reach == SYM_ELF_CODE,
	};
}

struct text
sym_readable(struct sym_table *table, struct text raw_name)
{
	if ((table->options.flags & SYM_MANGLED) || !sym_may_demangle(raw_name, table->dialect))
		return raw_name;

	/* Names stay where they are, so the place of one will do as its key. */
	const uint64_t place = (uintptr_t)raw_name.bytes;
	struct table *const names = &table->readable_names;
	struct text *const name = table_get(names, table_number_key(&place));

	if (name->bytes == nullptr)
		*name = sym_demangle(raw_name, table->dialect, &table->arena);
	return *name;
}

struct text
sym_name(struct sym_table *table, uint32_t id)
{
	const struct text raw_name = sym_get(table, id).raw_name;

	return raw_name.length > 0 ? sym_readable(table, raw_name) : (struct text){};
}

uint32_t
sym_next_alias(struct sym_table *table, uint32_t id)
{
	const struct sym_symbol symbol = sym_get(table, id);

	for (id++; !table->last_wins && id < table->entry_count &&
		sym_start(table, id) == symbol.start;
		id++) {
		const struct sym_entry *const entry = sym_entry_of(table, id);

		if (entry->name_length > 0 && !entry->is_last_resort &&
			!text_equal(sym_entry_name(entry), symbol.raw_name))
			return id;
	}
	return SYM_NONE;
}

/* Whether a symbol leads its aliases, and has been neither dropped nor replaced by later ones. */
static bool
is_in_use(const struct sym_table *table, uint32_t id)
{
	const struct sym_entry *const entry = sym_entry_of(table, id);

	if (!table->last_wins && id > 0 && sym_start(table, id - 1) == entry->start)
		return false;
	return range_map_find(&table->ranges, entry->start) == id ||
		range_map_find(&table->ranges, entry->end - 1) == id;
}

uint32_t
sym_next(struct sym_table *table, uint32_t id)
{
	while (++id < table->entry_count)
		if (is_in_use(table, id) && sym_get(table, id).raw_name.length > 0)
			return id;
	return SYM_NONE;
}

bool
sym_holds_code(const struct sym_table *table, uint64_t address)
{
	for (size_t i = 0; i < table->code.count; i++)
		if (range_holds(table->code.at[i], address))
			return true;
	return false;
}

const struct sym_segment *
sym_segments(const struct sym_table *table, size_t *count)
{
	*count = table->segments.count;
	return table->segments.at;
}

struct text
sym_file_bytes(const struct sym_table *table, uint64_t file_offset)
{
	return text_after(
		mapped_file_text(&table->mapped), (size_t)min_u64(file_offset, table->mapped.size));
}

bool
sym_bias_of_mapping(
	const struct sym_table *table, const struct sym_mapping *mapping, uint64_t *bias)
{
	const uint64_t end_offset = mapping->file_offset + (mapping->end - mapping->start);

	for (size_t i = 0; i < table->segments.count; i++) {
		const struct sym_segment *const segment = &table->segments.at[i];

		if (segment->is_code && segment->file_offset < end_offset &&
			mapping->file_offset < segment->file_offset + segment->size) {
			*bias = mapping->start - mapping->file_offset -
				(segment->address - segment->file_offset);
			return true;
		}
	}
	return false;
}

bool
sym_is_loaded(const struct sym_table *table, uint64_t address)
{
	for (size_t i = 0; i < table->segments.count; i++)
		if (address - table->segments.at[i].address < table->segments.at[i].memory_size)
			return true;
	return false;
}

bool
sym_address_of_offset(const struct sym_table *table, uint64_t file_offset, uint64_t *address)
{
	for (size_t i = 0; i < table->segments.count; i++) {
		const struct sym_segment *const segment = &table->segments.at[i];

		if (file_offset >= segment->file_offset &&
			file_offset - segment->file_offset < segment->size) {
			*address = segment->address + (file_offset - segment->file_offset);
			return true;
		}
	}
	return false;
}
