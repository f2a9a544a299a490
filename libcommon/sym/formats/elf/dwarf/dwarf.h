/*
 * Lines and inlined calls from DWARF 2 to 5. Each unit is read when it is first needed. libdw would
 * unpack every section, and open shared and split files by itself, unchecked and outside the root.
 */
#pragma once

#include "sym/elf_file.h"
#include "sym/formats/format.h"

bool elf_dwarf_is_in(const struct elf_file *);

/* Start unpacking the file's DWARF. Returns NULL if it has none. */
struct elf_dwarf *elf_dwarf_open(struct sym_table *, const struct elf_file *);
void elf_dwarf_close(struct elf_dwarf *);

/* Add its units to the table, which has its symbols by now. Damage is reported. */
void elf_dwarf_index(struct elf_dwarf *);
