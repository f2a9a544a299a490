/* The symbols that Fedora and Android leave in a stripped file: an ELF file in xz, in a section. */
#pragma once

#include "sym/formats/elf/search.h"

/* Returns false if there are none. Damage is reported. */
[[nodiscard]] bool elf_open_mini_debug(
	struct elf_companion *, const struct elf_file *program, struct sym_table *);
