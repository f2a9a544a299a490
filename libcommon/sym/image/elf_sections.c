/* The sections of an ELF file that take up memory, sorted into flash and RAM as size(1) does. */
#include "sym/elf_file.h"
#include "sym/formats/format.h"

/* Linkers that know of no load addresses leave them all 0. */
static uint64_t
load_address_of(const struct elf_file *file, const GElf_Shdr *header)
{
	uint64_t address = header->sh_addr;
	bool has_load_addresses = false;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment) != nullptr; i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		has_load_addresses |= segment.p_paddr != 0;
		if (header->sh_offset - segment.p_offset < segment.p_filesz)
			address = segment.p_paddr + (header->sh_offset - segment.p_offset);
	}
	return has_load_addresses ? address : header->sh_addr;
}

static void
add_section(struct sym_table *table, const struct elf_file *file, const GElf_Shdr *header)
{
	const bool is_stored = header->sh_type != SHT_NOBITS;
	const struct text bytes = sym_file_bytes(table, header->sh_offset);

	sym_add_section(table,
		(struct sym_section){
			.range = { header->sh_addr, sym_end_of(header->sh_addr, header->sh_size) },
			.load_address = is_stored ? load_address_of(file, header) : NUMBER_NONE,
			.name = arena_copy(&table->arena, elf_file_section_name(file, header)),
			.bytes = is_stored && header->sh_size <= bytes.length &&
					!(header->sh_flags & SHF_EXECINSTR) ?
				(struct text){ bytes.bytes, (size_t)header->sh_size } :
				(struct text){},
			.alignment = max_u64(header->sh_addralign, 1),
			.in_flash = is_stored,
			.in_ram = !is_stored || (header->sh_flags & SHF_WRITE),
			.is_apart = !is_stored && (header->sh_flags & SHF_TLS),
		});
}

static const char *
add_sections(struct sym_table *table, const struct elf_file *file)
{
	GElf_Shdr header;

	if (file->header.e_type == ET_REL)
		return "is an object file, which has no image until it is linked";
	for (size_t i = 1; i < file->section_count; i++) {
		if (gelf_getshdr(elf_getscn(file->elf, i), &header) == nullptr ||
			!(header.sh_flags & SHF_ALLOC) || header.sh_size == 0)
			continue;
		if (header.sh_type == SHT_NOBITS &&
			text_is(elf_file_section_name(file, &header), ".text"))
			return "is a debug file, which does not tell what is stored; give the program";
		add_section(table, file, &header);
	}
	sym_mark_copied_sections(&table->image);
	return nullptr;
}

const char *
sym_add_elf_sections(struct sym_table *table)
{
	struct elf_file file;
	const char *const problem = elf_file_open(&file, &table->mapped, table->path) ?
		add_sections(table, &file) :
		"the ELF file is cut or damaged";

	elf_file_close(&file);
	return problem;
}
