/*
 * The functions, lines and inlined calls that every program of Go 1.18 or later holds for itself.
 */
#pragma once

#include "sym/elf_file.h"
#include "sym/table.h"

/* NULL if the file has no such table. It lasts as long as the symbol table. */
struct elf_go *elf_go_open(struct sym_table *, const struct elf_file *);

void elf_go_add_functions(const struct elf_go *);
void elf_go_add_lines(struct elf_go *);
