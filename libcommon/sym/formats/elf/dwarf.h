/* Lines and inlined calls from DWARF, through libdw. Each unit is read when it is first needed. */
#pragma once

#include "sym/elf_file.h"
#include "sym/formats/format.h"

bool elf_dwarf_is_in(const struct elf_file *);

/* Add the file's units to the table. Returns NULL if it has no DWARF. Damage is reported. */
struct elf_dwarf *elf_dwarf_open(struct sym_table *, const struct elf_file *);
void elf_dwarf_close(struct elf_dwarf *);
