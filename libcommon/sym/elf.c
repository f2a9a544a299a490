/* The code symbols and loaded segments of an ELF file, through libelf. */
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "sym/format.h"

struct reader {
	struct sym_table *table;
	Elf *elf;
	GElf_Ehdr header;
	size_t section_count;
	struct range *code; /* by section number; empty unless the section is executable */
	Elf_Scn *symbols;
	Elf_Scn *wide_indexes;
};

static bool
recognises(struct text content)
{
	return text_starts(content, ELFMAG);
}

static bool
read_segments(const struct reader *reader)
{
	size_t count;

	if (elf_getphdrnum(reader->elf, &count) != 0)
		return false;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(reader->elf, (int)i, &segment) == NULL)
			return false;
		if (segment.p_type == PT_LOAD)
			sym_add_segment(reader->table,
				&(struct sym_segment){
					segment.p_offset, segment.p_filesz, segment.p_vaddr });
	}
	return true;
}

/* A string of the file, which libelf leaves in the image unless it had to unpack it. */
static struct text
string_at(const struct reader *reader, size_t section, size_t offset)
{
	const char *const string = elf_strptr(reader->elf, section, offset);
	const struct image *const image = &reader->table->image;

	if (string == NULL)
		return text_of("");
	if ((uintptr_t)string - (uintptr_t)image->bytes < image->size)
		return text_of(string);
	return arena_copy(&reader->table->arena, text_of(string));
}

/* Note the code sections, whose own names stand where no symbol does, and pick the symbol table. */
static bool
read_sections(struct reader *reader)
{
	size_t names;

	/* libelf takes section headers that are cut off for none at all. */
	if (elf_getshdrnum(reader->elf, &reader->section_count) != 0 ||
		(reader->section_count == 0 && reader->header.e_shoff != 0) ||
		elf_getshdrstrndx(reader->elf, &names) != 0)
		return false;
	reader->code = allocate(reader->section_count, sizeof(*reader->code));
	for (size_t i = 1; i < reader->section_count; i++) {
		Elf_Scn *const section = elf_getscn(reader->elf, i);
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) == NULL)
			return false;
		if (header.sh_type == SHT_SYMTAB ||
			(header.sh_type == SHT_DYNSYM && reader->symbols == NULL))
			reader->symbols = section;
		if (header.sh_type == SHT_SYMTAB_SHNDX)
			reader->wide_indexes = section;

		const struct range range = { header.sh_addr, header.sh_addr + header.sh_size };

		if (!(header.sh_flags & SHF_EXECINSTR) || range.from >= range.to)
			continue;
		reader->code[i] = range;
		sym_add_code(reader->table, range);
		sym_add_entry(reader->table,
			&(struct sym_entry){ range.from, range.to,
				string_at(reader, names, header.sh_name), .is_last_resort = true });
	}
	return true;
}

/* A local label lies inside a function, but a kernel's entry code has no other names. */
static bool
names_code(const GElf_Sym *symbol, bool is_kernel)
{
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
		return true;
	case STT_NOTYPE:
		return is_kernel || GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
	default:
		return false;
	}
}

static bool
read_symbols(const struct reader *reader)
{
	Elf_Data *const data = elf_getdata(reader->symbols, NULL);
	Elf_Data *const wide_indexes = elf_getdata(reader->wide_indexes, NULL);
	const uint64_t thumb_bit = reader->header.e_machine == EM_ARM ? 1 : 0;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf32_Word wide_index;

	if (data == NULL || gelf_getshdr(reader->symbols, &header) == NULL)
		return false;
	for (int i = 1; i < INT_MAX &&
		gelf_getsymshndx(data, wide_indexes, i, &symbol, &wide_index) != NULL;
		i++) {
		const size_t section = symbol.st_shndx == SHN_XINDEX ? wide_index : symbol.st_shndx;
		const uint64_t start = symbol.st_value & ~thumb_bit;

		if (section >= reader->section_count ||
			!range_holds(reader->code[section], start) ||
			!names_code(&symbol, reader->table->role == SYM_KERNEL))
			continue;

		const struct text name = string_at(reader, header.sh_link, symbol.st_name);
		const uint64_t room = reader->code[section].to - start;
		const uint64_t size = symbol.st_size == 0 ? room : min_u64(symbol.st_size, room);

		/* $a, $t and $d only mark where ARM code, Thumb code and data begin. */
		if (name.length > 0 && name.bytes[0] != '$')
			sym_add_entry(reader->table,
				&(struct sym_entry){
					.start = start, .end = start + size, .name = name });
	}
	return true;
}

static bool
read_elf(struct sym_table *table, const char *path, struct report *report)
{
	(void)elf_version(EV_CURRENT);

	struct reader reader = { .table = table,
		.elf = elf_memory(table->image.bytes, table->image.size) };
	const bool good = gelf_getehdr(reader.elf, &reader.header) != NULL &&
		read_segments(&reader) && read_sections(&reader) &&
		(reader.symbols == NULL || read_symbols(&reader));

	if (!good)
		report_add(report, STATUS_FAILED, "%s: the ELF file is cut or damaged", path);
	else if (table->code_count == 0)
		report_add(report, STATUS_FAILED, "%s: the ELF file has no code sections", path);
	table->machine = reader.header.e_machine;
	free(reader.code);
	(void)elf_end(reader.elf);
	return good && table->code_count > 0;
}

const struct sym_format sym_format_elf = { recognises, read_elf };
