/* An ELF file opened through libelf, and the search for its separate debug file. */
#pragma once

#include <gelf.h>

#include "io/mapped_file.h"
#include "sym/symtab.h"

struct elf_file {
	const char *path;
	Elf *elf;
	GElf_Ehdr header;
	size_t section_count;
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

/* Find a program's debug file by its build id or its debug link, and open it into the mapped file.
 */
[[nodiscard]] bool elf_file_open_debug(struct elf_file *debug, struct mapped_file *,
	const struct elf_file *program, struct sym_table *);

/* If a stripped program names its debug file, note that it was not found. */
void elf_file_miss_debug(const struct elf_file *program, struct sym_table *);
