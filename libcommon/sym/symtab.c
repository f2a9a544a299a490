#include "sym/symtab.h"

#include <stdlib.h>

#include "base/input.h"
#include "base/memory.h"
#include "sym/demangle.h"
#include "sym/format.h"

/* In the order in which they are tried. */
static const struct sym_format *const formats[] = {
	&sym_format_elf,
	&sym_format_nm,
};

void
sym_add_entry(struct sym_table *table, const struct sym_entry *entry)
{
	table->entries = grow(
		table->entries, &table->entry_capacity, table->entry_count + 1, sizeof(*entry));
	table->entries[table->entry_count++] = *entry;
}

void
sym_add_code(struct sym_table *table, struct range range)
{
	table->code = grow(
		table->code, &table->code_capacity, table->code_count + 1, sizeof(range));
	table->code[table->code_count++] = range;
}

void
sym_add_segment(struct sym_table *table, const struct sym_segment *segment)
{
	table->segments = grow(table->segments, &table->segment_capacity, table->segment_count + 1,
		sizeof(*segment));
	table->segments[table->segment_count++] = *segment;
}

static size_t
leading_underscores(struct text name)
{
	size_t count = 0;

	while (count < name.length && name.bytes[count] == '_')
		count++;
	return count;
}

/* Of the names at one address, the fewest leading underscores win, then byte order. */
static bool
is_better_alias(const struct sym_entry *a, const struct sym_entry *b)
{
	if (a->name.length == 0 || b->name.length == 0)
		return a->name.length > 0;
	if (a->is_last_resort != b->is_last_resort)
		return b->is_last_resort;

	const size_t a_underscores = leading_underscores(a->name);
	const size_t b_underscores = leading_underscores(b->name);

	if (a_underscores != b_underscores)
		return a_underscores < b_underscores;
	return text_compare(a->name, b->name) < 0;
}

static int
by_start(const void *left, const void *right)
{
	const struct sym_entry *const a = left;
	const struct sym_entry *const b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Turn the entries into symbols: one for each address, ending at the next. */
static void
settle(struct sym_table *table)
{
	const struct sym_entry *const entries = table->entries;
	const size_t count = table->entry_count;

	if (count > 0)
		qsort(table->entries, count, sizeof(*entries), by_start);
	table->symbols = allocate(count, sizeof(*table->symbols));
	table->starts = allocate(count, sizeof(*table->starts));
	for (size_t next = 0; next < count;) {
		const struct sym_entry *best = &entries[next++];

		for (; next < count && entries[next].start == best->start; next++)
			if (is_better_alias(&entries[next], best))
				best = &entries[next];
		if (best->name.length == 0)
			continue;
		table->starts[table->symbol_count] = best->start;
		table->symbols[table->symbol_count++] = (struct sym_symbol){
			.start = best->start,
			.end = next < count ? min_u64(best->end, entries[next].start) : best->end,
			.name = best->name,
		};
	}
	free(table->entries);
	table->entries = NULL;
}

static bool
read_any_format(struct sym_table *table, const char *path, struct report *report)
{
	const struct text content = image_text(&table->image);

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (formats[i]->recognises(content))
			return formats[i]->read(table, path, report);

	const char *const kind = content.length == 0 ? "is empty" : input_foreign_kind(content);

	report_add(report, STATUS_FAILED, "%s: %s", path,
		kind != NULL ?
			kind :
			"is neither an ELF file nor a symbol list (nm, System.map, kallsyms)");
	return false;
}

struct sym_table *
sym_open(const char *path, enum sym_role role, struct report *report)
{
	struct sym_table *const table = allocate(1, sizeof(*table));

	table->role = role;
	if (!image_open(&table->image, path, report) || !read_any_format(table, path, report)) {
		sym_close(table);
		return NULL;
	}
	settle(table);
	return table;
}

void
sym_close(struct sym_table *table)
{
	if (table == NULL)
		return;
	image_close(&table->image);
	arena_free(&table->arena);
	free(table->entries);
	free(table->symbols);
	free(table->starts);
	free(table->code);
	free(table->segments);
	free(table);
}

struct sym_symbol *
sym_find(const struct sym_table *table, uint64_t address)
{
	size_t index = 0;

	/* Addresses come in no order, so this search has no branch to mispredict. */
	for (size_t count = table->symbol_count; count > 1; count -= count / 2)
		index += table->starts[index + count / 2] <= address ? count / 2 : 0;

	struct sym_symbol *const symbol = sym_at(table, index);

	return symbol != NULL && symbol->start <= address && address < symbol->end ? symbol : NULL;
}

struct sym_symbol *
sym_at(const struct sym_table *table, size_t index)
{
	return index < table->symbol_count ? &table->symbols[index] : NULL;
}

struct text
sym_name(struct sym_table *table, struct sym_symbol *symbol, bool keep_mangled)
{
	if (keep_mangled)
		return symbol->name;
	if (symbol->readable.bytes == NULL)
		symbol->readable = sym_demangle(symbol->name, &table->arena);
	return symbol->readable;
}

bool
sym_holds_code(const struct sym_table *table, uint64_t address)
{
	for (size_t i = 0; i < table->code_count; i++)
		if (range_holds(table->code[i], address))
			return true;
	return sym_find(table, address) != NULL;
}

bool
sym_address_of_offset(const struct sym_table *table, uint64_t file_offset, uint64_t *address)
{
	for (size_t i = 0; i < table->segment_count; i++) {
		const struct sym_segment *const segment = &table->segments[i];

		if (file_offset >= segment->file_offset &&
			file_offset - segment->file_offset < segment->size) {
			*address = segment->address + (file_offset - segment->file_offset);
			return true;
		}
	}
	return false;
}

unsigned
sym_machine(const struct sym_table *table)
{
	return table->machine;
}
