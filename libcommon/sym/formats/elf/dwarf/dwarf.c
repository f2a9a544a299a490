#include "sym/formats/elf/dwarf/dwarf.h"

#include <dwarf.h>

#include "base/sort.h"
#include "sym/formats/elf/dwarf/companions.h"
#include "sym/formats/elf/dwarf/lines.h"
#include "sym/formats/elf/dwarf/ranges.h"
#include "sym/formats/elf/dwarf/variables.h"
#include "sym/line_table.h"

/* Which account of a unit's addresses wins. */
enum unit_rank { BY_LINES, BY_ARANGES, BY_OWN_RANGES };

struct unit_notes {
	bool is_contiguous; /* it has one range, so it is all kept or all discarded */
	bool is_in_doubt;   /* its lines may cover more than its known ranges */
	const struct dwarf_unit *with_calls; /* itself, or its split unit */
};

struct elf_dwarf {
	struct dwarf_file file;
	struct dwarf_companions companions;
	struct unit_notes *notes;
};

/* A unit that is being read. */
struct reading {
	struct elf_dwarf *dwarf;
	struct sym_sources *sources;
	uint32_t number;
	struct dwarf_unit *unit;
	struct dwarf_entry root;
	struct dwarf_lines lines;
};

/* A function or inlined call that holds the entry at hand. */
struct scope {
	int64_t depth;
	uint32_t call; /* SYM_NONE for a function */
	bool is_kept;
};

bool
elf_dwarf_is_in(const struct elf_file *file)
{
	return dwarf_find_section(file, DWARF_INFO, false) != nullptr;
}

/*
 * The linker moves discarded code to address 0, or 1. Firmware may have real code there too, which
 * shows in that its range ends where a function does.
 */
static bool
is_kept(const struct reading *reading, struct range range)
{
	const struct dwarf_file *const file = &reading->dwarf->file;
	const struct sym_table *const table = file->table;

	if (file->elf->header.e_type == ET_REL)
		return true;
	if (!sym_holds_code(table, range.from))
		return false;
	for (size_t i = 0; range.from == 0 && i < table->entry_count; i++) {
		const struct sym_entry *const entry = &table->entries[i];

		if (entry->is_function && entry->end == range.to &&
			(entry->start == 0 || reading->dwarf->notes[reading->number].is_contiguous))
			return true;
	}
	return range.from > 1;
}

static struct range
range_of_sequence(const struct dwarf_row rows[], size_t count)
{
	return (struct range){ rows[0].range.from, rows[count - 1].range.to };
}

static void
add_sequence(void *argument, const struct dwarf_row rows[], size_t count)
{
	struct reading *const reading = argument;

	if (!is_kept(reading, range_of_sequence(rows, count)))
		return;
	for (const struct dwarf_row *row = rows; row < rows + count; row++)
		if (row->range.from < row->range.to)
			sym_add_line(reading->sources, row->range,
				(struct sym_line){
					dwarf_file_id(&reading->lines, row->file), row->line });
}

static bool
has_kept_code(const struct reading *reading, const struct dwarf_unit *unit,
	const struct dwarf_entry *entry)
{
	for (struct dwarf_ranges ranges = dwarf_ranges_of(unit, entry); dwarf_next_range(&ranges);)
		if (is_kept(reading, ranges.range))
			return true;
	return false;
}

static uint32_t
add_call(struct reading *reading, const struct dwarf_unit *unit, const struct dwarf_entry *entry,
	const struct dwarf_walk *walk, uint32_t caller)
{
	const struct sym_line call = {
		dwarf_file_id(&reading->lines, dwarf_number(entry, AT_CALL_FILE, UINT64_MAX)),
		(uint32_t)dwarf_number(entry, AT_CALL_LINE, 0),
	};
	const uint32_t id = sym_add_unnamed_inline(
		reading->sources, call, caller, reading->number, walk->reference);

	for (struct dwarf_ranges ranges = dwarf_ranges_of(unit, entry); dwarf_next_range(&ranges);)
		sym_add_inline_range(reading->sources, ranges.range, id, (uint32_t)walk->depth + 1);
	return id;
}

/* Returns false if the calls cannot all be told. */
static bool
add_calls(struct reading *reading)
{
	struct dwarf_unit *unit = reading->unit;
	struct dwarf_entry entry;

	/* With -gsplit-dwarf the calls are in another file, and only a skeleton is here. */
	if (dwarf_has(&reading->root, AT_DWO_NAME))
		unit = dwarf_open_split(&reading->dwarf->companions, unit, &reading->root);
	if (unit == nullptr)
		return false;
	reading->dwarf->notes[reading->number].with_calls = unit;

	struct dwarf_walk walk = { .rest = dwarf_read_root(unit, &entry) };
	VEC(struct scope) scopes = {};

	vec_push(&scopes, (struct scope){ INT64_MIN, SYM_NONE, false });
	while (dwarf_next_code(unit, &walk, &entry)) {
		while (scopes.at[scopes.count - 1].depth >= walk.lowest_depth)
			scopes.count--;

		struct scope scope = scopes.at[scopes.count - 1];

		if (entry.tag == DW_TAG_subprogram)
			scope = (struct scope){ 0, SYM_NONE, has_kept_code(reading, unit, &entry) };
		else if (scope.is_kept &&
			(dwarf_has(&entry, AT_LOW_PC) || dwarf_has(&entry, AT_RANGES)))
			scope.call = add_call(reading, unit, &entry, &walk, scope.call);
		scope.depth = walk.depth;
		vec_push(&scopes, scope);
	}
	free(scopes.at);
	if (walk.rest.has_failed)
		dwarf_complain(unit->file, "a unit is damaged");
	return !walk.rest.has_failed;
}

static void
begin_reading(struct reading *reading, struct elf_dwarf *dwarf, size_t number)
{
	reading->dwarf = dwarf;
	reading->sources = dwarf->file.table->sources;
	reading->number = (uint32_t)number;
	reading->unit = &dwarf->file.units.at[number];
	(void)dwarf_read_root(reading->unit, &reading->root);
}

static void
read_unit(void *argument, uint32_t number, bool wants_inlines)
{
	struct reading reading;

	begin_reading(&reading, argument, number);
	if (dwarf_lines_open(&reading.lines, reading.unit, &reading.root) && !wants_inlines)
		dwarf_run_lines(&reading.lines, add_sequence, &reading);
	if (wants_inlines && !add_calls(&reading))
		sym_add_unknown_inline(reading.sources, RANGE_ALL);
	dwarf_lines_close(&reading.lines);
}

static struct text
name_call(void *argument, uint32_t unit, uint64_t reference)
{
	const struct elf_dwarf *const dwarf = argument;

	return dwarf_function_name(dwarf->notes[unit].with_calls, reference);
}

static void
add_unit_range(const struct reading *reading, struct range range, enum unit_rank rank)
{
	if (is_kept(reading, range))
		sym_add_unit_range(reading->sources, range, reading->number, rank);
}

static void
index_sequence(void *argument, const struct dwarf_row rows[], size_t count)
{
	add_unit_range(argument, range_of_sequence(rows, count), BY_LINES);
}

/* The last resort for an address that is in no unit. */
static void
index_lines(void *argument)
{
	struct elf_dwarf *const dwarf = argument;
	struct reading reading;

	for (size_t i = 0; i < dwarf->file.units.count; i++) {
		if (!dwarf->notes[i].is_in_doubt)
			continue;
		begin_reading(&reading, dwarf, i);
		if (dwarf_lines_open(&reading.lines, reading.unit, &reading.root))
			dwarf_run_lines(&reading.lines, index_sequence, &reading);
		dwarf_lines_close(&reading.lines);
	}
}

/* Each set is read to its end, past any pair of zeros that a discarded function has left. */
static void
index_aranges(struct elf_dwarf *dwarf)
{
	struct dwarf_file *const file = &dwarf->file;

	for (struct elf_bytes rest = dwarf_bytes(file, DWARF_ARANGES, 0); bytes_left(&rest) > 0;) {
		const char *const start = rest.at;
		uint8_t offset_size;
		struct elf_bytes set = bytes_record(&rest, &offset_size);
		const uint64_t version = bytes_number(&set, 2);
		const uint64_t offset = bytes_number(&set, offset_size);
		const size_t size = bytes_byte(&set);
		const size_t above = sorted_above(
			file->units.at, file->units.count, sizeof(*file->units.at), offset);

		if (version != 2 || size == 0 || bytes_byte(&set) != 0 || above == 0 ||
			file->units.at[above - 1].offset != offset ||
			!dwarf->notes[above - 1].is_in_doubt)
			continue;

		const struct reading reading = { .dwarf = dwarf,
			.sources = file->table->sources,
			.number = (uint32_t)above - 1 };

		(void)bytes_take(&set, -(size_t)(set.at - start) % (2 * size));
		while (bytes_left(&set) >= 2 * size) {
			const uint64_t from = bytes_number(&set, size);

			add_unit_range(&reading,
				(struct range){ from, sym_end_of(from, bytes_number(&set, size)) },
				BY_ARANGES);
		}
		dwarf->notes[above - 1].is_in_doubt = false;
	}
}

/*
 * Before version 5 a pair of zeros ends a list, and that is what old linkers left of a discarded
 * function. Some assemblers give a unit no ranges at all.
 */
static bool
index_unit(struct elf_dwarf *dwarf, size_t number)
{
	struct unit_notes *const notes = &dwarf->notes[number];
	const uint8_t type = dwarf->file.units.at[number].type;
	struct reading reading;

	if (type == DW_UT_type || type == DW_UT_partial)
		return false;
	begin_reading(&reading, dwarf, number);
	notes->is_contiguous = dwarf_has(&reading.root, AT_HIGH_PC);
	notes->is_in_doubt = !notes->is_contiguous && reading.root.tag != DW_TAG_partial_unit &&
		(reading.unit->sizes.version < 5 || !dwarf_has(&reading.root, AT_RANGES));
	for (struct dwarf_ranges ranges = dwarf_ranges_of(reading.unit, &reading.root);
		dwarf_next_range(&ranges);)
		add_unit_range(&reading, ranges.range, BY_OWN_RANGES);
	return notes->is_in_doubt;
}

void
elf_dwarf_index(struct elf_dwarf *dwarf)
{
	static const struct sym_unit_reader reader = { read_unit, name_call, index_lines };
	struct dwarf_file *const file = &dwarf->file;
	bool has_doubts = false;

	dwarf_list_units(file);
	if (file->units.count == 0)
		dwarf_complain(file, "it has no units");
	dwarf->notes = allocate(file->units.count, sizeof(*dwarf->notes));
	for (size_t i = 0; i < file->units.count; i++)
		has_doubts |= index_unit(dwarf, i);
	if (has_doubts)
		index_aranges(dwarf);
	if (file->table->options.flags & SYM_IMAGE)
		dwarf_add_variables(file);
	sym_set_unit_reader(file->table->sources, &reader, dwarf, file->units.count);
}

struct elf_dwarf *
elf_dwarf_open(struct sym_table *table, const struct elf_file *elf)
{
	if (!elf_dwarf_is_in(elf))
		return nullptr;

	struct elf_dwarf *const dwarf = allocate(1, sizeof(*dwarf));
	struct dwarf_file *const file = &dwarf->file;

	dwarf_file_open(file, table, elf, false);
	dwarf_prefetch(file, DWARF_INFO);
	dwarf_prefetch(file, DWARF_LINE);
	dwarf_prefetch(file, DWARF_ABBREV);
	dwarf_prefetch(file, DWARF_RNGLISTS);
	dwarf_prefetch(file, DWARF_RANGES);
	dwarf_open_shared(&dwarf->companions, file);
	if (table->options.flags & SYM_INLINES)
		dwarf_prefetch(file, DWARF_STR);
	return dwarf;
}

void
elf_dwarf_close(struct elf_dwarf *dwarf)
{
	if (dwarf == nullptr)
		return;
	dwarf_companions_close(&dwarf->companions);
	dwarf_file_close(&dwarf->file);
	free(dwarf->notes);
	free(dwarf);
}
