/* The symbols and loaded segments of an ELF file. qt-sym(1) has the rules for naming code. */
#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "sym/formats/elf/bytes.h"
#include "sym/formats/elf/dwarf/dwarf.h"
#include "sym/formats/elf/frames.h"
#include "sym/formats/elf/go.h"
#include "sym/formats/elf/mini_debug.h"
#include "sym/formats/elf/relocatable.h"
#include "sym/formats/elf/search.h"
#include "sym/formats/sections.h"

static const char damaged[] = "the ELF file is cut or damaged";

/* What stays open for as long as the table, whose names and lines point into it. */
struct state {
	struct elf_file program;
	struct elf_companion debug;
	struct elf_companion mini;
	struct elf_dwarf *dwarf;
};

struct section {
	struct range range; /* empty unless symbols in it are wanted */
	bool is_code;
};

struct reader {
	struct sym_table *table;
	const struct elf_file *file;
	struct section *sections;
	struct text strings;
	bool is_kernel;
	bool adds_sections; /* no other file has yet */
	bool has_only_exports;
	bool has_local_functions;
	uint64_t thumb_bit;
	struct range descriptors; /* the addresses of .opd */
	struct elf_bytes descriptor_bytes;
};

static bool
recognises(struct text content)
{
	return text_starts(content, ELFMAG);
}

static bool
read_segments(struct sym_table *table, const struct elf_file *file)
{
	size_t count;

	if (elf_getphdrnum(file->elf, &count) != 0)
		return false;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(file->elf, (int)i, &segment) == nullptr)
			return false;
		if (segment.p_type != PT_LOAD)
			continue;
		if (table->segments.count == 0)
			table->facts.link_base = page_of(segment.p_vaddr);
		sym_add_segment(table,
			(struct sym_segment){ segment.p_offset, segment.p_filesz, segment.p_vaddr,
				segment.p_memsz, segment.p_flags & PF_X });
	}
	return true;
}

/* A code section's own name stands at its start if no symbol does. */
static void
read_section(struct reader *reader, size_t number, const GElf_Shdr *header)
{
	struct sym_table *const table = reader->table;
	const uint64_t start = reader->file->placed != nullptr ? reader->file->placed[number] :
								 header->sh_addr;
	const struct range range = { start, sym_end_of(start, header->sh_size) };
	const struct text name = elf_file_section_name(reader->file, header);
	const bool is_code = header->sh_flags & SHF_EXECINSTR;

	if (!(header->sh_flags & SHF_ALLOC) || (header->sh_flags & SHF_TLS) ||
		range.from == range.to)
		return;
	if (is_code || !(table->options.flags & SYM_CODE_ONLY))
		reader->sections[number] = (struct section){ range, is_code };
	if (!is_code || !reader->adds_sections)
		return;

	struct sym_entry *const entry = sym_add(table, range.from, range.to, SYM_ELF_CODE, name);

	entry->is_code = entry->is_last_resort = true;
	sym_add_code(table, range);
	reader->is_kernel |= text_is(name, ".init.text");
}

/* Returns false for a symbol that names nothing. */
static bool
classify(const struct reader *reader, const GElf_Sym *symbol, bool in_code, enum sym_reach *reach)
{
	const unsigned type = GELF_ST_TYPE(symbol->st_info);

	*reach = symbol->st_size > 0 ? SYM_SIZED : SYM_LABEL;
	if (type == STT_OBJECT)
		return !(reader->table->options.flags &
			(SYM_CODE_ONLY | (in_code ? SYM_NO_DATA_IN_CODE : 0)));
	if (in_code)
		*reach = SYM_ELF_CODE;
	/*
	 * A local label lies inside a function, but a kernel's entry code has no other names. One
	 * with a size is a part that clang has split off a function.
	 */
	if (type == STT_NOTYPE)
		return !in_code || reader->is_kernel || symbol->st_size > 0 ||
			GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

/*
 * TI's and IAR's compilers type the labels inside a function as functions. And the marks that the
 * linkers of IAR and Arm put at the ends of a section lie on whatever follows it.
 */
static bool
is_firmware_label(struct text name)
{
	return text_starts(name, "$C$") || text_starts(name, "C$$") || text_starts(name, "??") ||
		text_ends(name, "$$Limit");
}

static ALWAYS_INLINE void
read_symbol(struct reader *reader, const GElf_Sym *symbol, const struct section *section)
{
	enum sym_reach reach;

	if (symbol->st_name == 0 || symbol->st_name >= reader->strings.length ||
		!classify(reader, symbol, section->is_code, &reach))
		return;

	const uint64_t start = reach == SYM_ELF_CODE ? symbol->st_value & ~reader->thumb_bit :
						       symbol->st_value;
	const char *const name = reader->strings.bytes + symbol->st_name;

	if (!range_holds(section->range, start))
		return;
	/* Mapping symbols and the assembler's own labels have no type, so few names are touched
	 * here. */
	if (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE &&
		(name[0] == '$' || text_starts(text_of(name), ".L")))
		return;
	if (symbol->st_size == 0 && is_firmware_label(text_of(name)))
		return;

	const uint64_t room = section->range.to - start;
	/*
	 * Among exports alone, a label such as data_start would cover variables that were stripped.
	 */
	const uint64_t label_size = reader->has_only_exports && reach == SYM_LABEL ? 1 : room;
	const uint64_t size = symbol->st_size == 0 ? label_size : min_u64(symbol->st_size, room);
	struct sym_entry *const entry = sym_add(
		reader->table, start, start + size, reach, (struct text){ name, 0 });

	entry->name_length = SYM_C_STRING;
	entry->is_code = reach == SYM_ELF_CODE;
	entry->is_function = GELF_ST_TYPE(symbol->st_info) == STT_FUNC;
	reader->has_local_functions |= symbol->st_info == GELF_ST_INFO(STB_LOCAL, STT_FUNC);
}

/*
 * In the first ABI of 64-bit PowerPC, a function's symbol is at a record that points to its code.
 */
static void
follow_descriptor(const struct reader *reader, GElf_Sym *symbol, size_t *section)
{
	struct elf_bytes bytes = reader->descriptor_bytes;

	(void)bytes_take(&bytes, symbol->st_value - reader->descriptors.from);
	symbol->st_value = bytes_number(&bytes, 8);
	for (*section = reader->file->section_count - 1; *section > 0; --*section)
		if (range_holds(reader->sections[*section].range, symbol->st_value))
			break;
}

static bool
read_symbols(struct reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	GElf_Shdr unused;
	Elf_Data *const data = elf_getdata(section, nullptr);
	Elf_Data *const strings = elf_getdata(
		elf_getscn(reader->file->elf, header->sh_link), nullptr);
	Elf_Data *const wide_indexes = header->sh_type != SHT_SYMTAB ?
		nullptr :
		elf_getdata(
			elf_file_section_of_type(reader->file, SHT_SYMTAB_SHNDX, &unused), nullptr);
	size_t number;
	GElf_Sym symbol;

	if (data == nullptr || strings == nullptr || strings->d_buf == nullptr)
		return false;
	reader->strings = (struct text){ strings->d_buf, strings->d_size };
	if (reader->strings.length == 0 ||
		reader->strings.bytes[reader->strings.length - 1] != '\0')
		return false;

	const size_t count = (size_t)min_u64(
		data->d_size / gelf_fsize(reader->file->elf, ELF_T_SYM, 1, EV_CURRENT), INT_MAX);

	sym_reserve_entries(reader->table, reader->table->entry_count + count);
	for (int i = 1; i < (int)count; i++) {
		if (!elf_file_symbol(reader->file, data, wide_indexes, i, &symbol, &number))
			return false;
		if (unlikely(range_holds(reader->descriptors, symbol.st_value)) &&
			GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			follow_descriptor(reader, &symbol, &number);
		read_symbol(reader, &symbol, &reader->sections[number]);
	}
	return true;
}

static void
doubt_overlays(const struct reader *reader)
{
	const size_t count = reader->file->section_count;
	AUTO_FREE uint32_t *const order = sort_order(
		reader->sections, count, sizeof(struct section));
	uint64_t end = 0;

	for (size_t i = 0; i < count; i++) {
		const struct range range = reader->sections[order[i]].range;

		sym_doubts_add(&reader->table->doubts,
			(struct range){ range.from, min_u64(end, range.to) }, SYM_OVERLAID);
		end = max_u64(end, range.to);
	}
}

static bool
read_sections(struct reader *reader)
{
	GElf_Shdr header;

	for (size_t i = 1; i < reader->file->section_count; i++) {
		if (gelf_getshdr(elf_getscn(reader->file->elf, i), &header) == nullptr)
			return false;
		read_section(reader, i, &header);
	}
	doubt_overlays(reader);
	return true;
}

/* Read a file's .symtab, or else its .dynsym. */
static bool
read_table(struct reader *reader)
{
	GElf_Shdr header;
	Elf_Scn *symbols = elf_file_section_of_type(reader->file, SHT_SYMTAB, &header);

	reader->has_only_exports = symbols == nullptr;
	if (reader->has_only_exports)
		symbols = elf_file_section_of_type(reader->file, SHT_DYNSYM, &header);
	return symbols == nullptr || read_symbols(reader, symbols, &header);
}

/* Read a file's sections and symbols. Clears *lacks_statics if it has any. */
static bool
read_file(struct sym_table *table, const struct elf_file *file, const struct elf_file *program,
	bool *lacks_statics)
{
	AUTO_FREE struct section *const sections = allocate(
		file->section_count + 1, sizeof(*sections));
	struct reader reader = {
		.table = table,
		.file = file,
		.sections = sections,
		.is_kernel = table->options.flags & SYM_KERNEL,
		.adds_sections = table->code.count == 0,
		.thumb_bit = table->facts.has_thumb,
	};
	GElf_Shdr header;

	if (program->header.e_machine == EM_PPC64 && program->header.e_type != ET_REL) {
		reader.descriptor_bytes = elf_file_bytes(
			program, elf_file_section_named(program, ".opd", &header), &header);
		if (!reader.descriptor_bytes.has_failed)
			reader.descriptors = (struct range){ header.sh_addr,
				header.sh_addr + header.sh_size };
	}

	const bool is_good = read_sections(&reader) && read_table(&reader);

	*lacks_statics &= !reader.has_local_functions;
	return is_good;
}

static void
close_state(void *argument)
{
	struct state *const state = argument;

	elf_dwarf_close(state->dwarf);
	elf_file_close(&state->program);
	elf_companion_close(&state->debug);
	elf_companion_close(&state->mini);
	free(state);
}

static bool
has_symtab(const struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file_section_of_type(file, SHT_SYMTAB, &header) != nullptr;
}

static bool
refuse(const struct sym_table *table, const char *path, const char *why)
{
	report_add(table->report, STATUS_FAILED, "%s: %s", path, why);
	return false;
}

static bool
place(struct elf_file *file)
{
	return file->header.e_type != ET_REL || elf_place_sections(file);
}

/*
 * Each of symbols and lines comes from the program, else its debug file, else what is left of them.
 */
static bool
read_contents(struct sym_table *table, struct state *state)
{
	const struct elf_file *const program = &state->program;
	const struct elf_file *const debug = &state->debug.elf;
	const bool lacks_symbols = !has_symtab(program);
	const bool lacks_lines = table->sources != nullptr && !elf_dwarf_is_in(program);
	const bool has_debug = (lacks_symbols || lacks_lines) &&
		elf_open_debug_file(&state->debug, program, table) && place(&state->debug.elf);
	const struct elf_file *const with_symbols =
		lacks_symbols && has_debug && has_symtab(debug) ? debug : program;
	const bool is_stripped = lacks_symbols && with_symbols == program;
	const bool has_mini = is_stripped && elf_open_mini_debug(&state->mini, program, table);
	bool lacks_statics = program->header.e_type != ET_REL;

	if (table->sources != nullptr)
		state->dwarf = elf_dwarf_open(table, lacks_lines && has_debug ? debug : program);
	if (!read_file(table, with_symbols, program, &lacks_statics) ||
		(has_mini && !read_file(table, &state->mini.elf, program, &lacks_statics)))
		return refuse(table, with_symbols->path, damaged);

	const bool needs_lines = table->sources != nullptr && state->dwarf == nullptr;
	struct elf_go *const go = is_stripped || needs_lines ? elf_go_open(table, program) :
							       nullptr;

	if (go != nullptr && is_stripped && !has_mini)
		elf_go_add_functions(go);
	if (lacks_statics)
		elf_add_frames(table, program);
	if (is_stripped && !has_debug && !has_mini && go == nullptr)
		elf_miss_debug_file(program, table);
	if (state->dwarf != nullptr)
		elf_dwarf_index(state->dwarf);
	else if (go != nullptr && needs_lines)
		elf_go_add_lines(go);
	return true;
}

static bool
read_elf(struct sym_table *table)
{
	struct state *const state = allocate(1, sizeof(*state));
	const struct elf_file *const program = &state->program;

	table->reader_state = state;
	table->close_reader = close_state;
	if (!elf_file_open(&state->program, &table->mapped, table->path) ||
		!read_segments(table, program) || !place(&state->program))
		return refuse(table, table->path, damaged);
	table->facts.elf_machine = program->header.e_machine;
	table->facts.build_id = elf_file_build_id(program);
	table->facts.is_relocatable = program->header.e_type == ET_REL;
	table->facts.has_thumb = program->header.e_machine == EM_ARM;
	table->facts.address_digits = gelf_getclass(program->elf) == ELFCLASS32 ? 8 : 16;

	return read_contents(table, state);
}

const struct sym_format sym_format_elf = { recognises, read_elf };
