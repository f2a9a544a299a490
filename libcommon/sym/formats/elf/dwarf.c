#include "sym/formats/elf/dwarf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/vec.h"
#include "sym/formats/elf/dwarf_lines.h"
#include "sym/line_table.h"

constexpr int COMPRESSED_WITH_ZSTD = 2; /* ELFCOMPRESS_ZSTD, which older headers lack */
constexpr size_t NESTING_LIMIT = 1000;

struct elf_dwarf {
	struct sym_table *table;
	const struct elf_file *file;
	bool is_contiguous; /* the unit at hand has one range, so it is all kept or all discarded */
	Dwarf *dwarf;
	VEC(Dwarf_Die) units;
	bool has_complained;
	struct buffer scratch;
};

/* A unit that is being read. */
struct unit {
	struct elf_dwarf *dwarf;
	Dwarf_Files *files;
	size_t file_count;
	uint32_t *file_ids; /* 0 until one is used */
	const char *directory;
};

/* Older tools mark a compressed section by its name. */
static Elf_Scn *
debug_section(const struct elf_file *file, const char *kind, GElf_Shdr *header)
{
	char name[32];

	(void)snprintf(name, sizeof(name), ".debug_%s", kind);

	Elf_Scn *const section = elf_file_section_named(file, name, header);

	(void)snprintf(name, sizeof(name), ".zdebug_%s", kind);
	return section != nullptr ? section : elf_file_section_named(file, name, header);
}

bool
elf_dwarf_is_in(const struct elf_file *file)
{
	GElf_Shdr header;

	return debug_section(file, "info", &header) != nullptr && header.sh_type != SHT_NOBITS;
}

static void
complain(struct elf_dwarf *dwarf, const char *why)
{
	if (!dwarf->has_complained)
		report_add(dwarf->table->report, STATUS_DAMAGED,
			"%s: cannot read its debug information: %s", dwarf->file->path, why);
	dwarf->has_complained = true;
}

/* libdw before 0.189 passes over such a section in silence, so it is given the unpacked bytes. */
static bool
unpack_zstd_section(const struct elf_dwarf *dwarf, Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	GElf_Chdr packing;

	if (gelf_getshdr(section, &header) == nullptr || !(header.sh_flags & SHF_COMPRESSED) ||
		gelf_getchdr(section, &packing) == nullptr ||
		packing.ch_type != COMPRESSED_WITH_ZSTD)
		return true;

	Elf_Data *const data = elf_getdata(section, nullptr);
	const size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	const char *const packed = (const char *)data->d_buf + skipped;

	/* No zstd block of 3 bytes gives more than 128 KiB. */
	if (packing.ch_size / ZSTD_BLOCKSIZE_MAX > data->d_size / 3)
		return false;

	void *const unpacked = arena_allocate(&dwarf->table->arena, (size_t)packing.ch_size);

	if (ZSTD_decompress(unpacked, (size_t)packing.ch_size, packed, data->d_size - skipped) !=
		packing.ch_size)
		return false;
	data->d_buf = unpacked;
	data->d_type = ELF_T_BYTE;
	header.sh_size = data->d_size = (size_t)packing.ch_size;
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	return gelf_update_shdr(section, &header) != 0;
}

/*
 * The linker moves discarded code to address 0, or 1. Firmware may have real code there too, which
 * shows in that its range ends where a function does.
 */
static bool
is_kept(const struct elf_dwarf *dwarf, struct range range)
{
	const struct sym_table *const table = dwarf->table;

	if (!sym_holds_code(table, range.from))
		return false;
	for (size_t i = 0; range.from == 0 && i < table->entry_count; i++) {
		const struct sym_entry *const entry = &table->entries[i];

		if (entry->is_function && entry->end == range.to &&
			(entry->start == 0 || dwarf->is_contiguous))
			return true;
	}
	return range.from > 1;
}

/* The next of a DIE's ranges that the linker kept. */
static bool
next_range(struct elf_dwarf *dwarf, Dwarf_Die *die, ptrdiff_t *position, Dwarf_Addr *base,
	struct range *range)
{
	while ((*position = dwarf_ranges(die, *position, base, &range->from, &range->to)) > 0)
		if (is_kept(dwarf, *range) ||
			(dwarf_tag(die) == DW_TAG_inlined_subroutine && range->from == 0))
			return true;
	if (*position < 0)
		complain(dwarf, dwarf_errmsg(-1));
	return false;
}

static uint32_t
file_id(const struct unit *unit, Dwarf_Word number)
{
	if (number >= unit->file_count)
		return 0;
	if (unit->file_ids[number] != 0)
		return unit->file_ids[number];

	const char *const name = dwarf_filesrc(unit->files, (size_t)number, nullptr, nullptr);
	struct buffer *const path = &unit->dwarf->scratch;

	if (name == nullptr)
		return 0;
	path->length = 0;
	if (name[0] != '/' && unit->directory != nullptr &&
		!text_starts(text_of(name), unit->directory))
		buffer_printf(path, "%s/", unit->directory);
	buffer_add(path, text_of(name));
	return unit->file_ids[number] = sym_add_file(
		       unit->dwarf->table->sources, buffer_text(path));
}

static void
add_sequence(void *argument, const struct dwarf_row rows[], size_t count)
{
	const struct unit *const unit = argument;
	struct sym_sources *const sources = unit->dwarf->table->sources;

	if (!is_kept(unit->dwarf, (struct range){ rows[0].range.from, rows[count - 1].range.to }))
		return;
	for (const struct dwarf_row *row = rows; row < rows + count; row++)
		if (row->range.from < row->range.to)
			sym_add_line(sources, row->range,
				(struct sym_line){ file_id(unit, row->file), row->line });
}

/* libdw has unpacked the section by now. */
static void
read_lines(struct unit *unit, Dwarf_Word offset)
{
	const struct elf_file *const file = unit->dwarf->file;
	const bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	GElf_Shdr header;
	const Elf_Data *const data = elf_getdata(debug_section(file, "line", &header), nullptr);

	if (data == nullptr || data->d_buf == nullptr || offset > data->d_size ||
		!dwarf_run_lines(
			text_after((struct text){ data->d_buf, data->d_size }, (size_t)offset),
			is_big_endian, add_sequence, unit))
		complain(unit->dwarf, "a line program is damaged");
}

static Dwarf_Word
number_of(Dwarf_Die *die, unsigned name, Dwarf_Word if_absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number :
										  if_absent;
}

static struct text
function_name(Dwarf_Die *die)
{
	static const unsigned choices[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
		DW_AT_name };
	Dwarf_Attribute attribute;

	for (size_t i = 0; i < countof(choices); i++) {
		const char *const name = dwarf_formstring(
			dwarf_attr_integrate(die, choices[i], &attribute));

		if (name != nullptr)
			return text_of(name);
	}
	return text_of("");
}

static uint32_t
add_inline(const struct unit *unit, Dwarf_Die *die, uint32_t caller, uint32_t depth)
{
	struct sym_sources *const sources = unit->dwarf->table->sources;
	const struct sym_line call = { file_id(unit, number_of(die, DW_AT_call_file, UINT64_MAX)),
		(uint32_t)number_of(die, DW_AT_call_line, 0) };
	const uint32_t id = sym_add_inline(
		sources, (struct sym_inline){ function_name(die), call, caller });
	struct range range;
	Dwarf_Addr base;

	for (ptrdiff_t position = 0; next_range(unit->dwarf, die, &position, &base, &range);)
		sym_add_inline_range(sources, range, id, depth);
	return id;
}

/* Whether a function has code that the linker kept. */
static bool
is_live(struct elf_dwarf *dwarf, Dwarf_Die *function)
{
	ptrdiff_t position = 0;
	struct range range;
	Dwarf_Addr base;

	return next_range(dwarf, function, &position, &base, &range);
}

static void
read_inlines(const struct unit *unit, Dwarf_Die *parent, bool in_live_code, uint32_t caller,
	uint32_t depth)
{
	Dwarf_Die die;
	int got = dwarf_child(parent, &die);

	for (; got == 0 && depth < NESTING_LIMIT; got = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine && in_live_code)
			read_inlines(
				unit, &die, true, add_inline(unit, &die, caller, depth), depth + 1);
		else if (tag == DW_TAG_subprogram && dwarf_haschildren(&die))
			read_inlines(unit, &die, is_live(unit->dwarf, &die), SYM_NONE, depth + 1);
		else if (dwarf_haschildren(&die))
			read_inlines(unit, &die, in_live_code, caller, depth + 1);
	}
	if (got <= 0)
		complain(unit->dwarf, got < 0 ? dwarf_errmsg(-1) : "it is nested too deeply");
}

/* With -gsplit-dwarf the calls are in a .dwo file, and only a skeleton is here. */
static void
read_unit_inlines(const struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Die split;
	uint8_t type;

	if (dwarf_cu_info(die->cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) !=
			0 ||
		type != DW_UT_skeleton)
		read_inlines(unit, die, false, SYM_NONE, 0);
	else if (split.addr != nullptr)
		read_inlines(unit, &split, false, SYM_NONE, 0);
	else
		complain(unit->dwarf, "a .dwo file is missing");
}

/* A sym_unit_reader. */
static void
read_unit(void *argument, uint32_t number, bool wants_inlines)
{
	struct unit unit = { .dwarf = argument };
	Dwarf_Die *const die = &unit.dwarf->units.at[number];
	Dwarf_Attribute attribute;

	if (!dwarf_hasattr(die, DW_AT_stmt_list))
		return;
	if (dwarf_getsrcfiles(die, &unit.files, &unit.file_count) != 0) {
		complain(unit.dwarf, dwarf_errmsg(-1));
		return;
	}
	unit.dwarf->is_contiguous = dwarf_hasattr(die, DW_AT_high_pc);
	unit.directory = dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &attribute));
	unit.file_ids = allocate(unit.file_count, sizeof(*unit.file_ids));
	if (wants_inlines)
		read_unit_inlines(&unit, die);
	else
		read_lines(&unit, number_of(die, DW_AT_stmt_list, UINT64_MAX));
	free(unit.file_ids);
}

/* The units' own ranges are used, because clang writes no .debug_aranges. */
static void
index_units(struct elf_dwarf *dwarf)
{
	Dwarf_CU *unit = nullptr;
	Dwarf_Die die;
	int got;

	while ((got = dwarf_get_units(
			dwarf->dwarf, unit, &unit, nullptr, nullptr, &die, nullptr)) == 0) {
		struct range range;
		Dwarf_Addr base;

		dwarf->is_contiguous = dwarf_hasattr(&die, DW_AT_high_pc);
		for (ptrdiff_t position = 0; next_range(dwarf, &die, &position, &base, &range);)
			sym_add_unit_range(
				dwarf->table->sources, range, (uint32_t)dwarf->units.count);
		vec_push(&dwarf->units, die);
	}
	if (got < 0 || dwarf->units.count == 0)
		complain(dwarf, got < 0 ? dwarf_errmsg(-1) : "it has no units");
	sym_set_unit_reader(dwarf->table->sources, read_unit, dwarf);
}

struct elf_dwarf *
elf_dwarf_open(struct sym_table *table, const struct elf_file *file)
{
	if (!elf_dwarf_is_in(file))
		return nullptr;

	struct elf_dwarf *const dwarf = allocate(1, sizeof(*dwarf));

	*dwarf = (struct elf_dwarf){ .table = table, .file = file };
	for (Elf_Scn *section = nullptr; (section = elf_nextscn(file->elf, section)) != nullptr;)
		if (!unpack_zstd_section(dwarf, file->elf, section))
			complain(dwarf, "a compressed section is damaged");
	dwarf->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, nullptr);
	if (dwarf->dwarf != nullptr)
		index_units(dwarf);
	else
		complain(dwarf, dwarf_errmsg(-1));
	return dwarf;
}

void
elf_dwarf_close(struct elf_dwarf *dwarf)
{
	if (dwarf == nullptr)
		return;
	(void)dwarf_end(dwarf->dwarf);
	buffer_free(&dwarf->scratch);
	free(dwarf->units.at);
	free(dwarf);
}
