/* Object files and kernel modules, whose sections have no addresses until they are given some. */
#pragma once

#include "sym/elf_file.h"

/*
 * Set the sections' addresses. Code comes first, from 0, as Linux lays out a module. Data and
 * start-up code are loaded apart from it, so they go far above, where no real address can meet
 * them.
 */
[[nodiscard]] bool elf_place_sections(struct elf_file *);

/*
 * Apply the relocations of a debug section to a copy of it. Returns false if any is not understood.
 */
[[nodiscard]] bool elf_relocate(const struct elf_file *, Elf_Scn *, char *content, size_t size);
