/* An ELF file opened through libelf. */
#pragma once

#include <gelf.h>

#include "io/mapped_file.h"
#include "sym/symtab.h"

struct elf_file {
	const char *path;
	struct mapped_file mapped; /* borrowed */
	Elf *elf;
	GElf_Ehdr header;
	size_t section_count;
	uint64_t *placed; /* the addresses that a relocatable file's sections were given, or NULL */
	size_t section_names; /* the number of that string table */
};

/* The mapped file must outlive the file. Returns false if it is cut or damaged; close it either
 * way. */
[[nodiscard]] bool elf_file_open(struct elf_file *, const struct mapped_file *, const char *path);
void elf_file_close(struct elf_file *);

/* The first section of a type, or with a name, and its header. NULL if there is none. */
Elf_Scn *elf_file_section_of_type(const struct elf_file *, GElf_Word type, GElf_Shdr *);
Elf_Scn *elf_file_section_named(const struct elf_file *, const char *name, GElf_Shdr *);

/* A build id or a name is empty if there is none. */
struct text elf_file_build_id(const struct elf_file *);
struct text elf_file_section_name(const struct elf_file *, const GElf_Shdr *);

/* The bytes of a section as the file has them, and its header. NULL bytes if it has none. */
struct text elf_file_content(const struct elf_file *, Elf_Scn *, GElf_Shdr *);

/* The bytes from an address to the end of its section. NULL bytes if the file has none there. */
struct text elf_file_content_at(const struct elf_file *, uint64_t address);

/* A symbol at its address, and the number of its section, or 0 if it is in none. */
[[nodiscard]] static inline bool
elf_file_symbol(const struct elf_file *file, Elf_Data *symbols, Elf_Data *wide_indexes, int index,
	GElf_Sym *symbol, size_t *section)
{
	Elf32_Word wide_index = 0;

	if (gelf_getsymshndx(symbols, wide_indexes, index, symbol, &wide_index) == nullptr)
		return false;
	*section = symbol->st_shndx == SHN_XINDEX ? wide_index : symbol->st_shndx;
	if (*section >= file->section_count ||
		(symbol->st_shndx >= SHN_LORESERVE && symbol->st_shndx != SHN_XINDEX))
		*section = 0;
	if (file->placed != nullptr)
		symbol->st_value += file->placed[*section];
	return true;
}
